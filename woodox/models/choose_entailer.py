"""From the `entailment_model` setting to an entailer that is opened only if it is needed."""

from collections.abc import Callable, Sequence
from functools import cache

from woodox.errors import ModelError, UsageError
from woodox.models.choose import has_local_extra
from woodox.models.entailment import Entailer, Pair, Scores, open_entailer
from woodox.models.protocol import Model

NONE = "none"
_CLASSIFIERS: dict[str | None, Entailer] = {}


class _Fallible:
    """A default model that cannot be had is a source that is down. A named one is bad input."""

    def __init__(self, open_it: Callable[[], Entailer], *, is_named: bool) -> None:
        self._open_it = open_it
        self._is_named = is_named

    def entail(self, pairs: Sequence[Pair]) -> Sequence[Scores]:
        try:
            return self._open_it().entail(pairs)
        except UsageError as error:
            if self._is_named:
                raise
            raise ModelError(str(error)) from error


def entailer_for(
    name: str | None, chat: Callable[[], Model] | None, notify: Callable[[str], None]
) -> Callable[[], Entailer] | None:
    if name and name.lower() == NONE:
        return None

    @cache
    def open_it() -> Entailer:
        entailer = open_entailer(name, chat, notify)
        # A classifier takes seconds to load, so the process keeps it.
        return _CLASSIFIERS.setdefault(name, entailer) if has_local_extra() else entailer

    return lambda: _Fallible(open_it, is_named=name is not None)
