"""What has gone wrong with one connection."""

MAX_MESSAGE = 16 * 1024 * 1024
TOO_LARGE = "sent a message of over 16 MB"


class Health:
    def __init__(self) -> None:
        self.fault: str | None = None
        """The first, in words that follow the server's name."""
        self.last_words = ""
        """The end of its standard error, or its last HTTP error."""

    def fail(self, fault: str) -> None:
        self.fault = self.fault or fault
