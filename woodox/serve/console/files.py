"""The built files, and the policy that they run under."""

import gzip
from functools import cache
from pathlib import Path

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
STRICT = (
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    # The browser itself then refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
POLICY = "; ".join(
    [
        *STRICT,
        *(f"{kind}-src 'self'" for kind in ("script", "style", "font", "img", "connect")),
        "frame-ancestors 'none'",
    ]
)
HOW_TO_BUILD = """\
Building the console needs Node.js 18 or later, and npm's registry. With those, install Woodox
again, or run `make install` in a clone. A released wheel has the console built in."""
NOT_BUILT = f"Woodox is running, but it was installed without its web console.\n\n{HOW_TO_BUILD}\n"


def asset(name: str) -> Path | None:
    """Found by listing, so that no name can lead out of the folder."""
    listed = (path for path in STATIC.glob("assets/*") if path.suffix in MEDIA_TYPES)
    return next((path for path in listed if path.name == name), None)


@cache
def compressed(path: Path) -> bytes:
    """An asset's name holds a hash of its content, so this is never stale."""
    return gzip.compress(path.read_bytes(), 6, mtime=0)
