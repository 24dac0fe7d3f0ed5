"""Who may log in. A real service would keep hashes."""

PASSWORDS = {"demo": "letmein"}
