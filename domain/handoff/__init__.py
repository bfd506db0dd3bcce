"""Handing work over: digests, offers and acks, and the state that they add up to."""
