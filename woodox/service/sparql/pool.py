"""Answering a caller's SPARQL."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from woodox.service.host import Host


class Reply(NamedTuple):
    media_type: str
    body: bytes


class Queries:
    def __init__(self, host: Host) -> None:
        self._host = host

    def close(self) -> None:
        pass

    def answer(
        self,
        sparql: str,
        accept: str | None = None,
        *,
        values: Mapping[str, str] | None = None,
        task: str | None = None,
        at: int | None = None,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
    ) -> Reply:
        """SPARQL, or a saved query's name. With no `accept`: W3C JSON results, or Turtle."""
        raise NotImplementedError
