"""The guarded answer, and sessions."""

from fastapi import APIRouter

router = APIRouter(tags=["answers"])
