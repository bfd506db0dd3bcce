"""Ruling on a whole round file, whoever wrote it."""
