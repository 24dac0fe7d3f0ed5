"""From the settings to the model that lets `recall` search by meaning."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from woodox.errors import ModelError
from woodox.memory.search.meaning import Embedder
from woodox.models.choose import has_local_extra
from woodox.settings.schema import Settings

if TYPE_CHECKING:
    from woodox.models.embedded.embedding import Encoder

DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class _Lazy:
    """Loads its model on first use. A download that failed is not tried again at every search."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._failure = ""

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        if not self._failure:
            try:
                return _load(self.name).embed(texts)
            except ModelError as error:
                self._failure = str(error)
        raise ModelError(self._failure)


@cache
def _load(name: str) -> "Encoder":
    if not has_local_extra():
        raise ModelError("An embedding model needs the `local` extra.")
    from woodox.models.embedded.embedding import Encoder

    return Encoder(name)


def embedder_for(settings: Settings) -> Embedder | None:
    if (name := settings.embedding_model) is None:
        return _Lazy(DEFAULT) if has_local_extra() else None
    return None if name.lower() == "none" else _Lazy(name)
