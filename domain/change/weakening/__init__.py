"""Edits that make a suite easier to pass."""
