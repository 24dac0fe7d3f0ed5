"""Entailment by a sequence classifier on `transformers`."""

from collections.abc import Callable, Sequence

import torch
import transformers

from woodox.models.embedded.loading import fetch

DEFAULT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


class Classifier:
    def __init__(self, name: str | None, notify: Callable[[str], None]) -> None:
        notify(f"Loading {name or DEFAULT}")
        folder = fetch(name or DEFAULT)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self._network = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder, dtype=torch.float32
        )

    @torch.inference_mode()
    def entail(self, pairs: Sequence[tuple[str, str]]) -> Sequence[tuple[float, float, float]]:
        inputs = (self._tokenizer(*pair, return_tensors="pt") for pair in pairs)
        return [tuple(self._network(**each).logits.softmax(-1)[0].tolist()) for each in inputs]
