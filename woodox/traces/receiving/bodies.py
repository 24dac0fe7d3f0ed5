"""A request's body, unpacked within a bound."""

import gzip
import io
import zlib

from woodox.encoding import MEGABYTE
from woodox.errors import TooLarge, UsageError

ENCODINGS = ("identity", "gzip", "deflate")


def unpacked(body: bytes, encoding: str, megabytes: int) -> bytes:
    limit = megabytes * MEGABYTE
    try:
        if encoding == "gzip":
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
        elif encoding == "deflate":
            body = (stream := zlib.decompressobj()).decompress(body, limit + 1)
            if len(body) <= limit and not stream.eof:
                raise EOFError("it is cut off")
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"The body is not {encoding}, as its header says: {error}.") from error
    if len(body) > limit:
        raise TooLarge(f"Unpacked, the body is over the limit of {megabytes} MB (--max-upload-mb).")
    return body
