"""The SPARQL 1.1 Protocol, and nodes as JSON-LD."""

from fastapi import APIRouter

router = APIRouter(tags=["graph"])
