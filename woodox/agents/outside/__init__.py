"""Other people's agents as Do."""
