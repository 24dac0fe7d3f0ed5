"""The web console, as `console/` builds it."""
