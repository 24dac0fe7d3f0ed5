"""The console's static files. They hold no data, and need no token."""

import re

from fastapi import APIRouter, Request, Response

from woodox.errors import NotFound
from woodox.serve.console import files

router = APIRouter(include_in_schema=False)

_HEADERS = {
    "Content-Security-Policy": files.POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_TAKES_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


def takes_gzip(request: Request) -> bool:
    return bool(_TAKES_GZIP.search(request.headers.get("accept-encoding", "")))


@router.api_route("/", methods=["GET", "HEAD"])
def page() -> Response:
    if not (index := files.STATIC / "index.html").is_file():
        return Response(files.NOT_BUILT, headers=_HEADERS, media_type="text/plain")
    return Response(index.read_bytes(), headers=_HEADERS, media_type="text/html")


@router.api_route("/assets/{name}", methods=["GET", "HEAD"])
def asset(name: str, request: Request) -> Response:
    if not (path := files.asset(name)):
        raise NotFound("The console has no such file. Reload the page.")
    headers = _HEADERS | {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    media_type = files.MEDIA_TYPES[path.suffix]
    if path.suffix == ".woff2" or not takes_gzip(request):
        return Response(path.read_bytes(), headers=headers, media_type=media_type)
    headers["Content-Encoding"] = "gzip"
    return Response(files.compressed(path), headers=headers, media_type=media_type)
