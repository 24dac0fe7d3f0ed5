"""Tasks out of a store, in standard formats, and back into another."""
