"""Sharing pins through a remote: the format of a batch, and what makes one fit to store."""
