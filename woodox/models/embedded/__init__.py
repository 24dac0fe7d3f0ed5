"""A model that runs in this process. Needs the `local` extra."""
