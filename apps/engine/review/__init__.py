"""`review`: a panel of agents, taken through the same steps as a case run by hand."""
