"""The reader: a small extractive model that points at the answer in a text, or says that there is none."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hoptrace.models.encoder import Encoder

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

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.name, "question answering", MAX_TOKENS)
