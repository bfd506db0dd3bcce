"""The Taps port on disk, with the shell functions and the relay that a recorder runs."""
