"""What a server does for a team, whichever protocol asks for it."""
