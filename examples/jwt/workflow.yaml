goal: Move this small service from sessions to JWT
checks: [python3 -m unittest]
steps:
  - id: login
    goal: Make service/login.py give an access token and a refresh token, and add refresh()
    checks: [python3 -m unittest tests.test_login]
  - id: profile
    goal: Make service/profile.py accept a Bearer access token in place of the cookie
    checks: [python3 -m unittest tests.test_profile]
  - id: client
    goal: Make service/client.py send its token, and refresh it when it is refused
    checks: [python3 -m unittest tests.test_client]
