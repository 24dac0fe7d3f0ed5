class Client:
    """`server` has the service's routes as functions, each of which gives (status, body)."""

    def __init__(self, server, user, password):
        self.server = server
        self.session = server.login(user, password)[1]["session"]

    def profile(self):
        return self.server.profile({"Cookie": f"session={self.session}"})[1]
