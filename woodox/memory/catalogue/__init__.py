"""An index of tasks and of figures over time, derived from the log."""
