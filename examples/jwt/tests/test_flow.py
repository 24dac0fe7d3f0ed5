import unittest
from types import SimpleNamespace

from service import login
from service.client import Client
from service.profile import profile


class Flow(unittest.TestCase):
    def test_the_three_parts_fit(self):
        server = SimpleNamespace(login=login.login, refresh=login.refresh, profile=profile)
        self.assertEqual(Client(server, "demo", "letmein").profile(), {"user": "demo"})
