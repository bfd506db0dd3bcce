"""Agent hosts: each is a thin translator between its own hooks and the gate."""
