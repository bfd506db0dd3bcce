"""What an agent's command line does, and what its result proves."""
