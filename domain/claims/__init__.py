"""What a message asserts, and whether the record bears it out."""
