"""The user of each session id."""

USERS = {}
