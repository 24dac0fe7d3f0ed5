"""The vocabulary, its JSON-LD context, and the typed nodes."""
