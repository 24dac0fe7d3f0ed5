import secrets

from service import accounts, sessions


def login(user, password):
    if accounts.PASSWORDS.get(user) != password:
        return 401, {}
    sessions.USERS[session := secrets.token_hex()] = user
    return 200, {"session": session}
