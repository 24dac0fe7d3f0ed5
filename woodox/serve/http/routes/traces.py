"""Traces and history from elsewhere."""

from fastapi import APIRouter

router = APIRouter(tags=["traces"])
