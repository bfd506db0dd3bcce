"""Gathering the facts of a change, for the gate, `verify`, a review and the report alike."""
