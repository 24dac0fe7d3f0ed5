"""A session's TSPR state, and whether an answer conflicts with it (SAS)."""
