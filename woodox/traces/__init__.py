"""Other agents' runs in and out, and what can be told from any run's own record."""
