"""Submitting and steering tasks."""

from fastapi import APIRouter

router = APIRouter(tags=["tasks"])
