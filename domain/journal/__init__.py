"""What the hooks around tool calls need: a host's events, the journal's entries, and the guard."""
