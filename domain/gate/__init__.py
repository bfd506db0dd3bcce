"""What a session has done, and whether its agent may stop."""
