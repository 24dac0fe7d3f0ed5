"""Taking the secrets out of a trace, wherever in it they are."""

import os
import re
from dataclasses import fields, replace
from typing import Any

import msgspec

from woodox.tools.secrets import Secrets
from woodox.traces.trace import Action, Step, Trace

_SURROGATE = re.compile("[\ud800-\udfff]")
encode = msgspec.json.Encoder(enc_hook=str).encode


class Masker(Secrets):
    """Every secret gets the same mask, which tells nothing and is the same in any store."""

    def __init__(self) -> None:
        super().__init__(os.environ)

    def trace(self, trace: Trace) -> tuple[Trace, int]:
        """The trace with no secret and no lone surrogate, and the size of its steps as JSON."""
        steps, size = [], 0
        for step in trace.steps:
            if (data := self._if_clean(step)) is None:
                data = encode(step := self.value(step))
            steps.append(step)
            size += len(data)
        return replace(self.value(replace(trace, steps=[])), steps=steps), size

    def _if_clean(self, value: Any) -> bytes | None:
        """One look at a value as JSON spares most a walk through their strings."""
        try:
            return None if self.may_be_in(data := encode(value)) else data
        except UnicodeEncodeError:
            return None

    def value(self, value: Any, name: object = None) -> Any:
        """Anything that a trace holds, under the name that it has there."""
        if not value or isinstance(value, int | float):
            return value
        if isinstance(value, str):
            text = self.mask(value if value.isascii() else _SURROGATE.sub("\ufffd", value))
            return self._beside(name, text) if isinstance(name, str) else text
        if isinstance(value, list | tuple):
            return [self.value(item, name) for item in value]
        if isinstance(value, dict) and self._if_clean(value) is None:
            return {self.value(key): self.value(item, key) for key, item in value.items()}
        if isinstance(value, Trace | Step | Action):
            changes = {each.name: self.value(getattr(value, each.name)) for each in fields(value)}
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
