"""Claims about the run itself, settled exactly from the graph and the workspace."""
