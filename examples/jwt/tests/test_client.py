import unittest

from service.client import Client


class Server:
    """Its first access token has already expired."""

    def login(self, user, password):
        return 200, {"access": "old", "refresh": "long-lived"}

    def refresh(self, token):
        return (200, {"access": "new"}) if token == "long-lived" else (401, {})

    def profile(self, headers):
        return (200, {"user": "demo"}) if headers == {"Authorization": "Bearer new"} else (401, {})


class Renewing(unittest.TestCase):
    def test_it_refreshes_and_asks_again(self):
        self.assertEqual(Client(Server(), "demo", "letmein").profile(), {"user": "demo"})
