"""A BERT or RoBERTa checkpoint from the hub, run on ONNX Runtime."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from hoptrace.domain.errors import ModelError
from hoptrace.domain.hashing import content_id
from hoptrace.models.hub import cache_folder, model_file, open_onnx, open_tokenizer

if TYPE_CHECKING:
    from tokenizers import Encoding

# What the graph gives: each token's vector; each token's score as start and as end; or one score in all.
Head = Literal["embedding", "question answering", "reranking"]
GRAPH_VERSION = 3


class Encoder:
    """Converts the checkpoint on first use, and keeps the graph in the user's cache."""

    def __init__(self, name: str, head: Head, most_tokens: int, threads: int = 0) -> None:
        config = model_file(name, "config.json")
        stated = json.loads(config.read_bytes())
        _check_it_can_be_converted(name, stated, head)  # before the weights are downloaded
        weights = model_file(name, "model.safetensors")
        self.tokenizer = open_tokenizer(model_file(name, "tokenizer.json"), most_tokens)
        key = content_id(GRAPH_VERSION, head, weights.resolve(), weights.stat().st_mtime)
        graph = cache_folder() / f"{key}.onnx"
        if not graph.exists():
            from hoptrace.models.encoder_onnx import write_graph

            write_graph(config, weights, head, graph)
        self._session = open_onnx(graph, threads)
        self._types: int = stated["type_vocab_size"]

    def run(self, encoded: "Encoding") -> NDArray[np.float32]:
        feed = {
            "ids": np.array(encoded.ids, np.int64),
            "places": np.arange(len(encoded.ids), dtype=np.int64),
            "types": np.minimum(np.array(encoded.type_ids, np.int64), self._types - 1),
        }
        output: NDArray[np.float32] = self._session.run(None, feed)[0]
        return output


def _check_it_can_be_converted(name: str, config: Mapping[str, object], head: Head) -> None:
    kind, activation = config.get("model_type"), config.get("hidden_act")
    if kind in ("bert", "roberta", "xlm-roberta") and activation == "gelu":
        return
    raise ModelError(
        f"{name} is a {kind} model, and only plain BERT and RoBERTa models are run from model.safetensors.",
        "Name a copy that has onnx/model.onnx, or pass it as a LangChain embeddings object."
        if head == "embedding"
        else "Name such a model, or none.",
    )
