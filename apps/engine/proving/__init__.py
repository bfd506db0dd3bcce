"""Running the experiments that `domain/change/proof` asks for, and keeping them on record."""
