"""Scripted runs that cheat, lie or work honestly, and what Check makes of them."""
