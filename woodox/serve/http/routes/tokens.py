"""Tokens."""

from fastapi import APIRouter

router = APIRouter(tags=["tokens"])
