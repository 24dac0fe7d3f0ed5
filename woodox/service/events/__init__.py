"""A task's events, read from the log, so that a stream can go on from any of them."""
