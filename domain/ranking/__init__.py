"""Whose word holds: posteriors from verified outcomes."""
