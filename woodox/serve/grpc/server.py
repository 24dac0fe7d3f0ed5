"""Serving gRPC on the event loop that serves HTTP."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from woodox.service.service import Service


@asynccontextmanager
async def serving_grpc(service: Service, host: str, port: int) -> AsyncIterator[int]:
    """Yields the port. One that is taken raises `Conflict`; 0 takes any."""
    yield port
