"""Holding what an agent said against what its own trace shows."""
