"""Checking, backing up and pruning a store."""
