"""Embedding models: they turn texts into unit vectors."""

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hoptrace.domain.errors import ModelError
from hoptrace.models.encoder import Encoder
from hoptrace.models.hub import model_file, model_files, open_onnx, open_tokenizer
from hoptrace.models.legibility import legibility
from hoptrace.models.recipe import POOLINGS, Recipe, read_recipe
from hoptrace.models.reply_bounds import in_time
from hoptrace.models.service_errors import Kind, diagnose

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from tokenizers import Encoding

Vectors = NDArray[np.float32]

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx")
ONNX_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
TEXTS_PER_REQUEST = 100  # the most that Gemini takes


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


class _Exported:
    """A model that is published as an ONNX graph."""

    def __init__(self, name: str, most_tokens: int, graphs: Sequence[str] = ONNX_FILES) -> None:
        self.tokenizer = open_tokenizer(model_file(name, "tokenizer.json"), most_tokens)
        self._session = open_onnx(model_file(name, *graphs), threads=1)
        self._inputs = [node.name for node in self._session.get_inputs()]
        if unknown := [wanted for wanted in self._inputs if wanted not in ONNX_INPUTS]:
            raise ModelError(
                f"The ONNX graph of {name} needs the input {unknown[0]}, which hoptrace cannot give.",
                "Pass the model as a LangChain embeddings object.",
            )
        self._first_position = _first_position(name) if "position_ids" in self._inputs else 0

    def run(self, encoded: "Encoding") -> Vectors:
        ids = np.array([encoded.ids], dtype=np.int64)
        positions = self._first_position + np.arange(ids.size, dtype=np.int64)[None]
        feed = dict(zip(ONNX_INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids), positions), strict=True))
        tokens: Vectors = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return tokens


def _first_position(name: str) -> int:
    """RoBERTa and its kin count positions from after their padding token."""
    has_config = "config.json" in model_files(name)
    config = json.loads(model_file(name, "config.json").read_bytes()) if has_config else {}
    is_kin = config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet")
    return int(config.get("pad_token_id", 1)) + 1 if is_kin else 0


@dataclass(frozen=True)
class OnnxEmbedder:
    """A sentence transformer from the hub or a folder, loaded on first use."""

    name: str = DEFAULT_EMBEDDER
    recipe: Recipe | None = None  # for an ONNX model, in place of what its own files say

    def embed(self, texts: Sequence[str]) -> Vectors:
        # A quantised model's output depends on the batch. One text per run, in parallel across cores, is as
        # fast as batching and is deterministic.
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        prefix = self._model[1].passage_prefix  # loads once, before the threads start
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.stack(list(pool.map(self._vector, (prefix + text for text in texts))))

    def embed_query(self, text: str) -> Vectors:
        return self._vector(self._model[1].query_prefix + text)

    def legibility(self, text: str) -> float:
        return legibility(self._model[0].tokenizer, text)

    def _vector(self, text: str) -> Vectors:
        model, recipe = self._model
        return unit_rows(POOLINGS[recipe.pooling](model.run(model.tokenizer.encode(text))))

    @cached_property
    def _model(self) -> tuple[_Exported | Encoder, Recipe]:
        if known := Recipe() if self.name == DEFAULT_EMBEDDER else self.recipe:
            return _Exported(self.name, known.most_tokens), known
        files, recipe = model_files(self.name), read_recipe(self.name)
        if files.isdisjoint(ONNX_FILES) and "model.safetensors" in files:
            return Encoder(self.name, "embedding", recipe.most_tokens, threads=1), recipe
        # A large graph keeps its weights in files beside it, such as model.onnx_data.
        graph = next((name for name in ONNX_FILES if name in files), None)
        for name in files:
            if graph and name.startswith((f"{graph}_data", f"{graph}.data")):
                model_file(self.name, name)
        return _Exported(self.name, recipe.most_tokens, [graph] if graph else ONNX_FILES), recipe


@dataclass(frozen=True)
class LangChainEmbedder:
    """Any LangChain embeddings object, hosted or local."""

    embeddings: "Embeddings"
    name: str
    timeout: float  # of each request

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        try:
            batches = (
                list(texts[at : at + TEXTS_PER_REQUEST]) for at in range(0, len(texts), TEXTS_PER_REQUEST)
            )
            rows = [row for batch in batches for row in self._in_time(self.embeddings.embed_documents, batch)]
            return unit_rows(np.array(rows, dtype=np.float32))
        except Exception as error:  # each provider has errors of its own
            raise self._failure(error) from error

    def embed_query(self, text: str) -> Vectors:
        try:
            return unit_rows(np.array(self._in_time(self.embeddings.embed_query, text), dtype=np.float32))
        except Exception as error:
            raise self._failure(error) from error

    def legibility(self, text: str) -> float:
        return 1.0  # its tokenizer is out of sight

    def _in_time(self, embed: Callable[[Any], list[Any]], given: object) -> list[Any]:
        return in_time(self.timeout, lambda: embed(given))

    def _failure(self, error: Exception) -> ModelError:
        fault = diagnose(error, self.embeddings)
        if fault.kind is Kind.TIMEOUT:
            return ModelError(
                f"The embedder {self.name} did not answer in time.",
                "Raise HOPTRACE_TIMEOUT.",
                public="The embedder did not answer in time.",
            )
        if fault.kind is Kind.FLOOD:
            return ModelError(f"The embedder {self.name} sent a reply without end ({fault.detail}).")
        if fault.kind in (Kind.REJECTED, Kind.OVERFLOW):
            return ModelError(f"The embedder {self.name} rejected the request ({fault.detail}).")
        # Other messages can echo a key that is out of sight here, so only the kind of failure is shown.
        status = f" (HTTP {code})" if (code := getattr(error, "status_code", None)) else ""
        what = f"failed: {type(error).__name__}{status}."
        return ModelError(f"The embedder {self.name} {what}", public=f"The embedder {what}")
