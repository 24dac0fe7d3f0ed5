"""Pages of tasks."""

from woodox.service.host import Host


class Catalogue:
    def __init__(self, host: Host) -> None:
        self._host = host

    def close(self) -> None:
        pass
