import unittest

from service import jwt, login


class Login(unittest.TestCase):
    def test_a_wrong_password_is_refused(self):
        self.assertEqual(login.login("demo", "guess")[0], 401)

    def test_it_gives_an_access_token(self):
        claims = jwt.verify(login.login("demo", "letmein")[1]["access"])
        self.assertEqual((claims["sub"], claims["use"]), ("demo", "access"))

    def test_only_a_refresh_token_renews_it(self):
        tokens = login.login("demo", "letmein")[1]
        renewed = login.refresh(tokens["refresh"])[1]["access"]
        self.assertEqual(jwt.verify(renewed)["sub"], "demo")
        self.assertEqual(login.refresh(tokens["access"])[0], 401)
