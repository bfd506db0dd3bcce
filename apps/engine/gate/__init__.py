"""The gate's use cases. They speak of turns, edits and commands, and know no particular host."""
