"""An automatic review: its panel, its packet, and the grading of evidence."""
