"""The durable queue of tasks, and the process that runs them."""
