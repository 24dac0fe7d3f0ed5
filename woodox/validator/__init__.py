"""Judging: a task's criteria, an answer's claims, and a member's assertions."""
