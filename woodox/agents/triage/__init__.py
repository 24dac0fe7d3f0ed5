"""The supervisor's reading of a goal: its kind, and the level that it calls for."""
