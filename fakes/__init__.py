"""An in-memory twin of each port."""
