"""Larger projects, and final answers as long as those that coding agents write."""
