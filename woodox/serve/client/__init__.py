"""A server, from the outside: `woodox.connect`, and what `--server` and `push` use."""
