"""What a change did, as its files show and as experiments do.

`model` has the one `Change` that every rule reads. `languages` parses its files, and `pairing`
tells which test became which. `weakening`, `shortcuts` and `proof` then judge it.
"""
