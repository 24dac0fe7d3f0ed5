"""Lists of tasks, and the dashboard's figures."""

from fastapi import APIRouter

router = APIRouter(tags=["catalogue"])
