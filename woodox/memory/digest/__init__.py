"""What a prompt holds: the pinned parts, a record of the earlier steps, and the latest whole."""

from woodox.memory.digest.chat import Message, size
from woodox.memory.digest.steps import Action, Turn
from woodox.memory.digest.window import Digest

__all__ = ["Action", "Digest", "Message", "Turn", "size"]
