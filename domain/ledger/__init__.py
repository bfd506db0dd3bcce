"""Signed records, and how their chains are audited."""
