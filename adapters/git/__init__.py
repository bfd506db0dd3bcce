"""The workspace, through the git program.

Hooks load this on every stop, so it calls git directly and imports little.
"""
