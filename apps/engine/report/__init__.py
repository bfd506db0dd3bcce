"""`report`: the verdict and the newest of the record, gathered for people to read."""
