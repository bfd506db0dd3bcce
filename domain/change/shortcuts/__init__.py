"""Shortcuts: edits that can make a check pass without doing the work. They show in the diff."""
