"""The facts check: an answer's claims against the evidence."""
