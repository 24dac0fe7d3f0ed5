"""Thumbs up and down."""

from fastapi import APIRouter

router = APIRouter(tags=["feedback"])
