"""Telling a check that passes for the wrong reason from one that passes for the right one."""
