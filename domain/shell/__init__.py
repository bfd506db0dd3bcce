"""The one reader of shell text: what a line runs, where, and what its exit code tells."""
