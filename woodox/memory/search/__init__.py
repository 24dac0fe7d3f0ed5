"""Finding an earlier detail by words or by meaning, for `recall`."""
