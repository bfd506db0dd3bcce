"""Masking of secrets and personal data in text that is kept or shown.

- `secrets.py` says which values of variables and `.env` files are secrets.
- `occurrences.py` finds a value in a text: whole, escaped, wrapped or cut short.
- `shapes.py` finds what looks like a secret or like personal data, whatever its value.
- `masker.py` applies them all, and `nested.py` takes a mask to every text inside a result.

The tap's recorder loads the first four for each run, so they import no library at their top level.
"""
