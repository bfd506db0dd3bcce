"""What the fold remembers of a case, and what it works out from that."""
