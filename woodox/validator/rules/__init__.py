"""The HRI decision, and the versioned rules that bend it."""
