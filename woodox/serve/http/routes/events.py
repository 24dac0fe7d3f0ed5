"""A task's events, as a stream."""

from fastapi import APIRouter

router = APIRouter(tags=["events"])
