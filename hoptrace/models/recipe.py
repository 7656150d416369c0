"""How a sentence transformer is meant to be run, as its own files say."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hoptrace.domain.errors import ModelError
from hoptrace.models.hub import model_file, model_files

# From each token's vector to the text's.
POOLINGS: Mapping[str, Callable[[NDArray[np.float32]], NDArray[np.float32]]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
}
_MODULES = ("Transformer", "Pooling", "Normalize")
_QUOTED_PREFIX = "[\"'`]((?:search_)?(?:{}): )"


@dataclass(frozen=True)
class Recipe:
    """The defaults hold where a model says nothing."""

    pooling: str = "mean"
    most_tokens: int = 256
    query_prefix: str = ""
    passage_prefix: str = ""


def read_recipe(model: str) -> Recipe:
    files = model_files(model)

    def text(name: str) -> str:
        return model_file(model, name).read_text("utf-8", "replace") if name in files else ""

    def config(name: str) -> Any:
        try:
            return json.loads(text(name) or "{}")
        except ValueError as error:
            raise ModelError(f"{name} of {model} is not JSON: {error}.") from error

    for module in config("modules.json"):
        if (kind := module["type"].rpartition(".")[2]) not in _MODULES:
            raise ModelError(f"{model} has a {kind} layer. Pass it as a LangChain embeddings object.")
    return Recipe(
        _pooling(model, config("1_Pooling/config.json")),
        config("sentence_bert_config.json").get("max_seq_length") or Recipe.most_tokens,
        *_prefixes(config("config_sentence_transformers.json").get("prompts") or {}, text("README.md")),
    )


def _pooling(model: str, config: Mapping[str, object]) -> str:
    flags = [key for key, chosen in config.items() if key.startswith("pooling_mode_") and chosen]
    modes = [re.sub("^pooling_mode_|_tokens?$", "", flag) for flag in flags]
    mode = str(config.get("pooling_mode") or " and ".join(modes) or Recipe.pooling)
    if mode not in POOLINGS:
        raise ModelError(f"{model} pools by {mode}. Pass it as a LangChain embeddings object.")
    return mode


def _prefixes(prompts: Mapping[str, str], card: str) -> tuple[str, str]:
    """Models older than the `prompts` field, such as E5, quote theirs in the model card."""
    if prompts:
        for_passages = filter(None, map(prompts.get, ("document", "passage", "corpus")))
        return prompts.get("query", ""), next(for_passages, "")
    query, passage = (re.search(_QUOTED_PREFIX.format(role), card) for role in ("query", "passage|document"))
    return (query[1], passage[1]) if query and passage else ("", "")
