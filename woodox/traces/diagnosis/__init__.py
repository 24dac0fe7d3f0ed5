"""Finding the step where a run went wrong, from its execution, its structure and its meaning."""
