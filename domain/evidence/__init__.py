"""What ran, on which tree, and how it ended."""
