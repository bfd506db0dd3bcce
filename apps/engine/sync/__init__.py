"""`sync`: taking in what others wrote, and sending what was written here."""
