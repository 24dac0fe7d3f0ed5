"""HS256 tokens. Nothing uses them yet."""

import base64
import hashlib
import hmac
import json
import os
import time

_KEY = os.urandom(32)


def sign(claims, seconds):
    """A token with these claims, which expires after `seconds`."""
    parts = {"alg": "HS256", "typ": "JWT"}, {**claims, "exp": time.time() + seconds}
    body = ".".join(_encode(json.dumps(part).encode()) for part in parts)
    return f"{body}.{_signature(body)}"


def verify(token):
    """A token's claims, or None if it is forged or has expired."""
    body, _, signature = token.rpartition(".")
    if not hmac.compare_digest(signature.encode(), _signature(body).encode()):
        return None
    claims = json.loads(base64.urlsafe_b64decode(body.partition(".")[2] + "=="))
    return claims if claims["exp"] > time.time() else None


def _signature(body):
    return _encode(hmac.digest(_KEY, body.encode(), hashlib.sha256))


def _encode(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
