"""One task, in the pieces that a page shows."""

from fastapi import APIRouter

router = APIRouter(tags=["views"])
