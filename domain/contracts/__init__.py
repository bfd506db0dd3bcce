"""What a project requires, and whether the evidence meets it."""
