"""How an assessment is drawn. A view filters and draws, and never adds verdicts up."""
