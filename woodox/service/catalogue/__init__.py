"""Finding and counting tasks, however many there are."""
