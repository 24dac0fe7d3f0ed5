"""Talking to a model: one protocol and its back ends."""
