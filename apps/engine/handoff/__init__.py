"""Handing work over: State Handoff Manifest 1.0.0 on the ledger, a file or an indexer."""
