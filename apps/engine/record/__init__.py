"""What the hooks around tool calls do: they append to the journal, and judge nothing."""
