"""Versions of the workspace: taking them, writing them out, and taking changes back."""
