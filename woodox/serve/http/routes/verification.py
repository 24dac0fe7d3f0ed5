"""Verifying answers and assertions."""

from fastapi import APIRouter

router = APIRouter(tags=["verification"])
