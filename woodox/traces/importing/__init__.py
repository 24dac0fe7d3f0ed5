"""From traces to the log, adding only what it lacks."""
