"""Turning tokens into more tokens, with the KV cache kept from one request to the next."""

from collections.abc import Collection, Iterator
from typing import Any

import torch
from llguidance import LLMatcher
from transformers import DynamicCache

from woodox.errors import ModelError
from woodox.text import one_line, shared_length

_PROMPT_CHUNK = 256
_NUCLEUS = 0.95


class Decoder:
    def __init__(self, network: Any, stop_tokens: Collection[int]) -> None:
        self._network = network
        self._stop_tokens = stop_tokens
        self._cache = DynamicCache()
        self._cached: list[int] = []
        self._random = torch.Generator().manual_seed(0)
        self.tokens_encoded = 0

    def generate(
        self, prompt: list[int], matcher: LLMatcher | None, temperature: float
    ) -> Iterator[int | None]:
        """Yield the reply's tokens, and None now and then while the prompt is being read."""
        self._keep(shared_length(self._cached, prompt[:-1]))
        while len(prompt) - len(self._cached) > _PROMPT_CHUNK:
            self._forward(prompt[len(self._cached) : len(self._cached) + _PROMPT_CHUNK], 1)
            yield None
        tokens, draft = list(prompt), list[int]()
        while True:
            # Checking a few guessed tokens costs little more than one, and changes no choice.
            rows = self._forward([*tokens[len(self._cached) :], *draft], len(draft) + 1)
            for logits, guess in zip(rows, [*draft, None], strict=True):
                token = self._choose(logits, matcher, temperature)
                if token in self._stop_tokens:
                    return
                tokens.append(token)
                yield token
                if matcher and matcher.is_stopped():
                    return
                if token != guess:
                    break
            self._keep(len(tokens) - 1)
            draft = _continuation_seen_before(tokens)

    @torch.inference_mode()
    def _forward(self, tokens: list[int], rows: int) -> torch.Tensor:
        inputs = torch.tensor([tokens], device=self._network.device)
        try:
            output = self._network(inputs, cache=self._cache, logits_to_keep=rows)
        except BaseException as error:
            # Some layers may have grown and others not.
            self._cache, self._cached = DynamicCache(), []
            if isinstance(error, Exception):
                raise ModelError(
                    f"The embedded model failed: {one_line(str(error), 300).rstrip('.')}. "
                    "Lower --context-tokens if memory ran out, or try another --model."
                ) from error
            raise
        self._cached += tokens
        self.tokens_encoded += len(tokens)
        logits: torch.Tensor = output.logits[0, -rows:].float().cpu()
        return logits

    def _keep(self, length: int) -> None:
        if (extra := len(self._cached) - length) > 0:
            self._cache.crop(-extra)
            del self._cached[length:]

    def _choose(self, logits: torch.Tensor, matcher: LLMatcher | None, temperature: float) -> int:
        if matcher:
            allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
            logits = logits[: len(allowed)].masked_fill(allowed[: len(logits)] == 0, -torch.inf)
        if temperature > 0:
            odds, candidates = torch.softmax(logits / temperature, 0).topk(50)
            odds = odds.masked_fill(odds.cumsum(0) - odds > _NUCLEUS, 0)
            token = int(candidates[torch.multinomial(odds, 1, generator=self._random)])
        else:
            token = int(logits.argmax())
        if matcher and not matcher.consume_token(token):
            raise ModelError(f"The grammar failed: {matcher.get_error()}")
        return token


def _continuation_seen_before(tokens: list[int]) -> list[int]:
    """What followed the last few tokens earlier on. An edit mostly repeats its file."""
    for length, guesses in ((6, 7), (3, 3), (2, 2)):
        ending = tokens[-length:]
        for stop in range(len(tokens) - 1, length - 1, -1):
            if tokens[stop - 1] == ending[-1] and tokens[stop - length : stop] == ending:
                return tokens[stop : stop + guesses]
    return []
