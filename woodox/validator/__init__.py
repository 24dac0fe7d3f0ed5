"""Judging work: what would prove a goal, and whether Check's own runs do."""
