"""The ports, for real: processes, files, git, keys, the clock and SQLite."""
