"""Surfaces over the runtime, with no logic of their own."""
