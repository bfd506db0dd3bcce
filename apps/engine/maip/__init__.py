"""A MAIP case in the ledger, one step at a time."""
