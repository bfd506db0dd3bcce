"""The ledger on disk: a SQLite file of pins, and its private neighbours."""
