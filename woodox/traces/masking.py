"""Taking the secrets out of a trace, wherever in it they are."""

import os
import re
from dataclasses import fields, replace
from typing import Any, TypeVar

import msgspec

from woodox.tools.secrets import Secrets
from woodox.traces.trace import Action, Step, Trace

T = TypeVar("T")

_SURROGATE = re.compile("[\ud800-\udfff]")
encode = msgspec.json.Encoder(enc_hook=str).encode


class Masker(Secrets):
    """Every secret gets the same mask, which tells nothing and is the same in any store."""

    def __init__(self) -> None:
        super().__init__(os.environ)

    def trace(self, trace: Trace) -> tuple[Trace, int]:
        """The trace with no secret and no lone surrogate, and the size of its steps as JSON."""
        steps = [self._checked(step) for step in trace.steps]
        whole, _ = self._checked(replace(trace, steps=[]))
        return replace(whole, steps=[step for step, _ in steps]), sum(size for _, size in steps)

    def _checked(self, value: T) -> tuple[T, int]:
        """One look at all of it as JSON spares most steps a walk through their strings."""
        try:
            if not self.may_be_in(data := encode(value)):
                return value, len(data)
        except UnicodeEncodeError:
            pass
        return (masked := self._walk(value)), len(encode(masked))

    def _walk(self, value: Any, name: object = None) -> Any:
        if isinstance(value, str):
            text = self.mask(value if value.isascii() else _SURROGATE.sub("\ufffd", value))
            return self._beside(name, text) if isinstance(name, str) else text
        if isinstance(value, dict):
            return {self._walk(key): self._walk(item, key) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._walk(item, name) for item in value]
        if isinstance(value, Trace | Step | Action):
            changes = {each.name: self._walk(getattr(value, each.name)) for each in fields(value)}
            return replace(value, **changes)
        return value

    def _beside(self, name: str, text: str) -> str:
        """Some values are known for secrets only by their names."""
        if len(text) > 2000:
            return text
        masked = self.mask((label := f'"{name}": "') + text + '"')
        return masked[len(label) : -1] if masked.startswith(label) else text

    def _mask_for(self, value: str) -> str:
        return "[masked:imported]"
