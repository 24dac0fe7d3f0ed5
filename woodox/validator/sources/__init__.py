"""Evidence from outside the run: a folder of documents, and web search."""
