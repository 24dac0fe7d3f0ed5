"""Warm processes that answer SPARQL, and can be stopped."""
