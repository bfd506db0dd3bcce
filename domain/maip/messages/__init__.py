"""One message by itself: its envelope, its payload and its seals."""
