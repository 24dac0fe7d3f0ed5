"""The embedded back end: a chat model on `transformers`, decoded under a grammar."""

import re
import threading
from collections.abc import Callable
from dataclasses import replace

import jinja2
import llguidance.hf
from llguidance import LLMatcher

from woodox.errors import ContextTooLong, ModelError
from woodox.models.embedded.decoder import Decoder
from woodox.models.embedded.grammar import grammar_for
from woodox.models.embedded.loading import default_model, device, load
from woodox.models.protocol import Reply, Request
from woodox.models.repair import tidy
from woodox.models.text_tools import as_text
from woodox.text import inert, one_line

_REPLY_TOKENS = 1024
_LARGEST_PROMPT = 6000
_SMALL_HIDDEN_SIZE = 3072
# `inert` has removed every NUL, so it can fence off text that must not become a control token.
_FENCE = "\0"


class EmbeddedModel:
    def __init__(self, name: str | None, notify: Callable[[str], None]) -> None:
        source = name or default_model()
        self.name = f"hf:{source}"
        notify(f"Loading {source} on the {device().upper()}")
        self._tokenizer, network = load(source)
        config = network.config.get_text_config()
        self._window: int = getattr(config, "max_position_embeddings", _LARGEST_PROMPT)
        self.context_tokens = min(self._window * 3 // 4, _LARGEST_PROMPT)
        self.is_small: bool = config.hidden_size <= _SMALL_HIDDEN_SIZE
        stops = network.generation_config.eos_token_id
        stops = {self._tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])}
        self.decoder = Decoder(network, stops)
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=config.vocab_size)
        added = self._tokenizer.added_tokens_decoder.values()
        self._controls = re.compile(
            "|".join(re.escape(token.content) for token in added if token.special) or _FENCE
        )
        self._busy = threading.Lock()

    def complete(self, request: Request) -> Reply:
        with self._busy:
            prompt = self.encode(request)
            limit = min(request.max_tokens or _REPLY_TOKENS, self._window - len(prompt))
            if limit <= 0:
                raise ContextTooLong(
                    f"The prompt has {len(prompt):,} tokens, and {self.name} reads "
                    f"{self._window:,}. Lower --context-tokens."
                )
            tokens = self._generate(prompt, request, limit)
            text = self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
        reply = Reply(text, usage=(len(prompt), len(tokens)), cut_short=len(tokens) >= limit)
        # A call in the text is this back end's normal form, not a repair.
        return replace(tidy(reply, request.tools), repairs=())

    def encode(self, request: Request) -> list[int]:
        """The prompt's tokens. A control token's spelling inside a message stays text."""
        messages = [
            {
                **turn,
                "content": self._controls.sub(rf"{_FENCE}\g<0>{_FENCE}", inert(turn["content"])),
            }
            for turn in as_text(request.messages, request.tools)
        ]
        try:
            text = self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except jinja2.TemplateError as error:
            raise ModelError(f"The chat template of {self.name} failed: {error}") from error
        return [
            token
            for number, piece in enumerate(text.split(_FENCE))
            for token in self._tokenizer.encode(
                piece, add_special_tokens=False, split_special_tokens=number % 2 == 1
            )
        ]

    def _generate(self, prompt: list[int], request: Request, limit: int) -> list[int]:
        grammar = grammar_for(request)
        matcher = LLMatcher(self._vocabulary, grammar, log_level=0) if grammar else None
        if matcher and matcher.is_error():
            raise ModelError(f"A schema cannot be enforced: {one_line(matcher.get_error(), 300)}")
        tokens: list[int] = []
        try:
            for token in self.decoder.generate(prompt, matcher, request.temperature or 0):
                request.poll()
                if token is not None:
                    tokens.append(token)
                if len(tokens) >= limit:
                    break
        except RuntimeError as error:
            raise ModelError(f"{self.name} failed: {one_line(str(error), 300)}") from error
        return tokens
