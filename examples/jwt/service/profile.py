from service import sessions


def profile(headers):
    user = sessions.USERS.get(headers.get("Cookie", "").removeprefix("session="))
    return (200, {"user": user}) if user else (401, {})
