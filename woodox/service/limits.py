"""How much a server takes on. `docs/server.md` explains each limit."""

from pydantic import BaseModel, PositiveInt


class Limits(BaseModel, frozen=True, extra="forbid"):
    max_body_mb: PositiveInt = 4
    max_upload_mb: PositiveInt = 64
    """For traces and pushed history."""
    max_nesting: PositiveInt = 64
    max_rate: PositiveInt = 500
    """Requests a second, for each token."""
    max_queue: PositiveInt = 1000
    slots: PositiveInt | None = None
    """Tasks that run at once. None suits it to the model."""
    max_streams: PositiveInt = 1000
    query_memory_mb: PositiveInt = 1024
    max_result_mb: PositiveInt = 32
