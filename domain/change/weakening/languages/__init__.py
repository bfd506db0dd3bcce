"""Readers that find the tests in one language's source."""
