"""Track records: outcomes from the ledger, and what follows from them."""
