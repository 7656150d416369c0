"""The reader: a small extractive model that points at the answer in a text, or says that there is none."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hoptrace.domain.hashing import content_id
from hoptrace.models.hub import model_file, open_onnx

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

GRAPH_VERSION = 1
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
        tokenizer, session, type_count = self._model
        encoded = tokenizer.encode(question[-LONGEST_QUESTION:], text)
        feed = {
            "ids": np.array(encoded.ids, np.int64),
            "places": np.arange(len(encoded.ids), dtype=np.int64),
            "types": np.minimum(np.array(encoded.type_ids, np.int64), type_count - 1),
        }
        starts, ends = session.run(None, feed)[0].T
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
    def _model(self) -> tuple["Tokenizer", "InferenceSession", int]:
        from tokenizers import Tokenizer

        config, weights = model_file(self.name, "config.json"), model_file(self.name, "model.safetensors")
        tokenizer = Tokenizer.from_file(str(model_file(self.name, "tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS, strategy="longest_first")
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hoptrace")
        graph = cache / f"reader-{content_id(GRAPH_VERSION, weights.resolve(), weights.stat().st_mtime)}.onnx"
        if not graph.exists():
            from hoptrace.models.encoder_onnx import write_reader_graph

            write_reader_graph(config, weights, graph)
        return tokenizer, open_onnx(graph), json.loads(config.read_bytes())["type_vocab_size"]
