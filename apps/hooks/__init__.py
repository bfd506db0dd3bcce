"""Claude Code's hooks: each parses an event, calls one use case and renders the answer."""
