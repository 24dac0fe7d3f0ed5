"""One task, shaped for a person to read."""
