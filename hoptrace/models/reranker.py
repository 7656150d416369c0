"""The reranker: a cross-encoder that reads a question and a text together, and scores how well they fit."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache

from hoptrace.models.encoder import Encoder
from hoptrace.models.legibility import legibility

MAX_TOKENS = 320


class Reranker:
    def __init__(self, name: str) -> None:
        self.name = name
        self._cached = lru_cache(maxsize=4096)(self._score)

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """Log odds that each text answers the question."""
        self._encoder  # noqa: B018 (load once, before the threads start)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda text: self._cached(question, text), texts))

    def legibility(self, text: str) -> float:
        return legibility(self._encoder.tokenizer, text)

    def _score(self, question: str, text: str) -> float:
        return float(self._encoder.run(self._encoder.tokenizer.encode(question, text))[0, -1])

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.name, "reranking", MAX_TOKENS, threads=1)
