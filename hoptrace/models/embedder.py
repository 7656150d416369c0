"""Embedding models: they turn texts into unit vectors."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from hoptrace.domain.errors import ModelError
from hoptrace.models.hub import model_file, open_onnx
from hoptrace.models.legibility import legibility

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

Vectors = NDArray[np.float32]

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx")


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit-length row for each text."""

    def embed_query(self, text: str) -> Vectors: ...

    def legibility(self, text: str) -> float:
        """How well the model can read `text`, from 0 to 1."""


def unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


@dataclass(frozen=True)
class OnnxEmbedder:
    """A mean-pooled sentence transformer, loaded on first use."""

    name: str = DEFAULT_EMBEDDER

    def embed(self, texts: Sequence[str]) -> Vectors:
        # A quantised model's output depends on the batch. One text per run, in parallel across cores, is as
        # fast as batching and is deterministic.
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        self._model  # noqa: B018 (load once, before the threads start)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.stack(list(pool.map(self.embed_query, texts)))

    def embed_query(self, text: str) -> Vectors:
        tokenizer, session, inputs = self._model
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        hidden = session.run(None, {name: feed[name] for name in inputs})[0]
        return unit_rows(hidden[0].mean(axis=0))

    def legibility(self, text: str) -> float:
        return legibility(self._model[0], text)

    @cached_property
    def _model(self) -> tuple["Tokenizer", "InferenceSession", list[str]]:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(model_file(self.name, "tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        session = open_onnx(model_file(self.name, *ONNX_FILES), threads=1)
        return tokenizer, session, [node.name for node in session.get_inputs()]


@dataclass(frozen=True)
class LangChainEmbedder:
    """Any LangChain embeddings object, hosted or local."""

    embeddings: "Embeddings"
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        try:
            return unit_rows(np.array(self.embeddings.embed_documents(list(texts)), dtype=np.float32))
        except Exception as error:  # each provider has errors of its own
            raise self._failure(error) from error

    def embed_query(self, text: str) -> Vectors:
        try:
            return unit_rows(np.array(self.embeddings.embed_query(text), dtype=np.float32))
        except Exception as error:
            raise self._failure(error) from error

    def legibility(self, text: str) -> float:
        return 1.0  # its tokenizer is out of sight

    def _failure(self, error: Exception) -> ModelError:
        # A service's message can echo the key, so only the kind of failure is shown.
        status = f" (HTTP {code})" if (code := getattr(error, "status_code", None)) else ""
        return ModelError(f"The embedder {self.name} failed: {type(error).__name__}{status}.")
