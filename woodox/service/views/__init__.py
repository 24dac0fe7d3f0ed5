"""One task, in the pieces that a page shows. Each is read from the log, not from the graph."""
