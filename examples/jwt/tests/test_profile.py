import unittest

from service import jwt
from service.profile import profile


def bearer(use, seconds):
    return {"Authorization": "Bearer " + jwt.sign({"sub": "demo", "use": use}, seconds)}


class Profile(unittest.TestCase):
    def test_an_access_token_opens_it(self):
        self.assertEqual(profile(bearer("access", 60)), (200, {"user": "demo"}))

    def test_nothing_else_does(self):
        for headers in ({}, bearer("access", -1), bearer("refresh", 60)):
            self.assertEqual(profile(headers)[0], 401)
