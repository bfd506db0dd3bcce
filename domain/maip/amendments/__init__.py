"""The pre-review of a proposal to amend the protocol (10.5)."""
