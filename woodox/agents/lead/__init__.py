"""Leading a small model: the harness picks the steps, and asks for one thing at a time."""
