"""The one answer for a branch: `verify`, with what the rest of the record says of it."""
