"""What a snapshot holds in place of a file that it cannot keep, so that a write still shows."""

from collections.abc import Collection

from woodox.memory.snapshots.objects import Objects

_WORDS = b"Woodox did not keep this file, which is too large or unreadable."
_SIZES = range(len(_WORDS) + 24, len(_WORDS) + 64)


def stand_in(size: int, written_at: int) -> bytes:
    return _WORDS + f"\n{size} bytes, written at {written_at} ns\n".encode()


def is_stand_in(data: bytes) -> bool:
    return data.startswith(_WORDS)


def stand_ins_among(objects: Objects, blobs: Collection[str]) -> set[str]:
    likely = (blob for blob, size in objects.present(blobs).items() if size in _SIZES)
    return {blob for blob in likely if is_stand_in(objects.read(blob))}
