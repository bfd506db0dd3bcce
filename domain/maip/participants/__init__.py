"""What a participant is given, and how its answers are read."""
