"""Verify before asserting: four stages between a member and what it is about to say."""
