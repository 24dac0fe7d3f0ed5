"""Topologies, budgets, and the `Runtime` that users hold."""
