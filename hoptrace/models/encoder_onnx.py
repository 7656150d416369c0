"""Writes a BERT or RoBERTa checkpoint as an 8-bit ONNX graph.

Most small models are published for PyTorch, which the base install does without. The graph takes one
unpadded sequence.
"""

import json
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save_model
from safetensors import SafetensorError, safe_open

from hoptrace.domain.errors import ModelError
from hoptrace.models.encoder import Head


def write_graph(config_file: Path, weights_file: Path, head: Head, target: Path) -> None:
    config = json.loads(config_file.read_text(encoding="utf-8"))
    try:
        with safe_open(weights_file, framework="numpy") as weights:
            model = _Builder(config, weights).build(head)
    except SafetensorError as error:
        raise ModelError(f"{weights_file} is not a model for {head}: {error}.") from error
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{uuid4().hex}.onnx")
    save_model(model, draft)
    draft.replace(target)


class _Builder:
    def __init__(self, config: dict[str, Any], weights: Any) -> None:
        self._config, self._weights = config, weights
        self._is_bert = config["model_type"] == "bert"
        names = weights.keys()
        self._root = next(
            (f"{root}." for root in ("bert", "roberta") if any(n.startswith(f"{root}.") for n in names)), ""
        )
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def build(self, head: Head) -> Any:
        hidden = self._embeddings()
        for layer in range(layers := self._config["num_hidden_layers"]):
            # A reranker's score reads only the first token, so its last layer computes no other.
            is_narrow = head == "reranking" and layer == layers - 1
            wanted = (
                self._op("Gather", hidden, self._constant(np.array([0], np.int64))) if is_narrow else hidden
            )
            hidden = self._layer(hidden, wanted, f"{self._root}encoder.layer.{layer}")
        scores = self._head(hidden, head)
        inputs = [
            helper.make_tensor_value_info(n, TensorProto.INT64, ["n"]) for n in ("ids", "places", "types")
        ]
        outputs = [helper.make_tensor_value_info(scores, TensorProto.FLOAT, ["rows", "columns"])]
        graph = helper.make_graph(self._nodes, head, inputs, outputs, self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)

    def _head(self, hidden: str, head: Head) -> str:
        if head == "embedding":
            return hidden
        if head == "question answering":
            return self._exact_dense(hidden, "qa_outputs")
        pooler, classifier = (
            (f"{self._root}pooler.dense", "classifier")
            if self._is_bert
            else ("classifier.dense", "classifier.out_proj")
        )
        return self._exact_dense(self._op("Tanh", self._exact_dense(hidden, pooler)), classifier)

    def _exact_dense(self, hidden: str, prefix: str) -> str:
        product = self._op("MatMul", hidden, self._constant(self._tensor(f"{prefix}.weight").T))
        return self._op("Add", product, self._constant(self._tensor(f"{prefix}.bias")))

    def _embeddings(self) -> str:
        prefix = f"{self._root}embeddings"
        # RoBERTa counts positions from after its padding token.
        first_place = 0 if self._is_bert else self._config["pad_token_id"] + 1
        tables = {
            "ids": self._tensor(f"{prefix}.word_embeddings.weight"),
            "places": self._tensor(f"{prefix}.position_embeddings.weight")[first_place:],
            "types": self._tensor(f"{prefix}.token_type_embeddings.weight"),
        }
        rows = [self._op("Gather", self._constant(t.astype(np.float16)), name) for name, t in tables.items()]
        total = self._op("Sum", *(self._op("Cast", row, to=TensorProto.FLOAT) for row in rows))
        return self._norm(total, f"{prefix}.LayerNorm")

    def _layer(self, hidden: str, wanted: str, prefix: str) -> str:
        width, heads = self._config["hidden_size"], self._config["num_attention_heads"]

        def by_head(part: str, order: list[int]) -> str:
            shape = self._constant(np.array([-1, heads, width // heads], np.int64))
            projected = self._dense(wanted if part == "query" else hidden, f"{prefix}.attention.self.{part}")
            return self._op("Transpose", self._op("Reshape", projected, shape), perm=order)

        scores = self._op("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
        scale = self._constant(np.array((width // heads) ** -0.5, np.float32))
        attention = self._op("Softmax", self._op("Mul", scores, scale), axis=-1)
        mixed = self._op(
            "Transpose", self._op("MatMul", attention, by_head("value", [1, 0, 2])), perm=[1, 0, 2]
        )
        mixed = self._op("Reshape", mixed, self._constant(np.array([-1, width], np.int64)))
        hidden = self._residual(wanted, mixed, f"{prefix}.attention.output")
        inner = self._op("Gelu", self._dense(hidden, f"{prefix}.intermediate.dense"))
        return self._residual(hidden, inner, f"{prefix}.output")

    def _residual(self, hidden: str, update: str, prefix: str) -> str:
        return self._norm(
            self._op("Add", hidden, self._dense(update, f"{prefix}.dense")), f"{prefix}.LayerNorm"
        )

    def _dense(self, hidden: str, prefix: str) -> str:
        """Quantises weights per column and activations per token, since a few tokens have outliers that
        would dominate a shared scale. Weights use 7 bits, since AVX2 saturates with 8."""
        weight = self._tensor(f"{prefix}.weight").T
        columns = np.maximum(np.abs(weight).max(axis=0), 1e-8) / 63
        peak = self._op("ReduceMax", self._op("Abs", hidden), self._constant(np.array([1], np.int64)))
        step, zero = self._constant(np.array(1 / 127, np.float32)), self._constant(np.array(128, np.uint8))
        packed = self._op("QuantizeLinear", self._op("Div", hidden, peak), step, zero)
        product = self._op(
            "MatMulInteger", packed, self._constant(np.round(weight / columns).astype(np.int8)), zero
        )
        scaled = self._op(
            "Mul", self._op("Cast", product, to=TensorProto.FLOAT), self._constant(columns / 127)
        )
        return self._op("Add", self._op("Mul", scaled, peak), self._constant(self._tensor(f"{prefix}.bias")))

    def _norm(self, hidden: str, prefix: str) -> str:
        gain, bias = (self._constant(self._tensor(f"{prefix}.{part}")) for part in ("weight", "bias"))
        return self._op("LayerNormalization", hidden, gain, bias, epsilon=self._config["layer_norm_eps"])

    def _tensor(self, name: str) -> Any:
        return self._weights.get_tensor(name).astype(np.float32)

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(value, name := f"c{len(self._constants)}"))
        return name

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(kind, inputs, [name := f"n{len(self._nodes)}"], **attributes))
        return name
