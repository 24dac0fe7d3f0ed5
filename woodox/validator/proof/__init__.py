"""Whether Check's own runs prove a task's criteria."""
