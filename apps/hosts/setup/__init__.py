"""Putting the hooks into each host's settings, taking them out, and checking on them."""
