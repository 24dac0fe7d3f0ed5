"""The validator's rules."""

from fastapi import APIRouter

router = APIRouter(tags=["rules"])
