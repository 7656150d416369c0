"""The reader: a small extractive model that points at the answer in a text, or says that there is none."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hoptrace.models.encoder import Encoder
from hoptrace.models.legibility import legibility

MAX_TOKENS = 512
LONGEST_QUESTION = 400  # characters
LONGEST_ANSWER = 24  # tokens


@dataclass(frozen=True, slots=True)
class Pick:
    start: int
    end: int
    margin: float  # log odds of this span against no answer at all
    share: float  # its probability among all spans


@dataclass(frozen=True)
class Reader:
    name: str

    def read(self, question: str, text: str, count: int = 5) -> list[Pick]:
        """The likeliest spans of `text`, best first."""
        encoded = self._encoder.tokenizer.encode(question[-LONGEST_QUESTION:], text)
        starts, ends = self._encoder.run(encoded).T
        inside = [at for at, sequence in enumerate(encoded.sequence_ids) if sequence == 1]
        if not inside:
            return []
        spans = starts[inside, None] + ends[None, inside]
        allowed = np.triu(np.tril(np.ones_like(spans, bool), LONGEST_ANSWER - 1))
        spans = np.where(allowed, spans, -np.inf)
        shares = np.exp(spans - spans.max())
        shares /= shares.sum()
        best = np.argsort(-spans, axis=None)[: min(count, int(allowed.sum()))]
        offsets = encoded.offsets
        return [
            Pick(
                offsets[inside[a]][0],
                offsets[inside[b]][1],
                float(spans[a, b] - starts[0] - ends[0]),
                float(shares[a, b]),
            )
            for a, b in zip(*np.unravel_index(best, spans.shape), strict=True)
        ]

    def odds_of(self, question: str, text: str, start: int, end: int) -> float:
        """The log odds of one span against no answer at all."""
        encoded = self._encoder.tokenizer.encode(question, text)
        first, last = (encoded.char_to_token(at, 1) or 0 for at in (start, end - 1))
        starts, ends = self._encoder.run(encoded).T
        return float(starts[first] + ends[last] - starts[0] - ends[0])

    def can_read(self, question: str) -> bool:
        return legibility(self._encoder.tokenizer, question) > 0.5

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.name, "question answering", MAX_TOKENS)
