"""Judging work: what counts as proof of a criterion."""
