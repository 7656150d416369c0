"""Model files: from a folder, the local cache, or the Hugging Face hub."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from hoptrace.domain.errors import ModelError
from hoptrace.domain.hashing import content_id

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

MODELS_KEPT = 6
_loading = threading.Lock()

# A branch moves, and other weights would not match the stored vectors or the fitted scores.
PINNED = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
}


def model_file(model: str, *names: str) -> Path:
    """The first of the files `names` that a model has. The network is used only when the cache has none."""
    if Path(model).is_dir():
        for name in names:
            if (path := Path(model, name)).is_file():
                return path
        raise ModelError(f"The model folder {model} has no {' or '.join(names)}.")

    with _hub(f"{' or '.join(names)} of {model}"):
        from huggingface_hub import try_to_load_from_cache

        repository, revision = _source(model)
        for name in names:
            if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
                return Path(cached)
        return _download(repository, revision, *names)


def model_files(model: str) -> set[str]:
    """The names of a model's files. The hub is asked once: its cache cannot tell a file that the model
    lacks from one not yet fetched."""
    if (folder := Path(model)).is_dir():
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    listing = cache_folder() / f"{content_id(model)}.files"
    if not listing.exists():
        with _hub(f"the list of files of {model}"):
            from huggingface_hub import list_repo_files

            repository, revision = _source(model)
            names = list_repo_files(repository, revision=revision)
        listing.parent.mkdir(parents=True, exist_ok=True)
        draft = listing.with_name(uuid4().hex)
        draft.write_text("\n".join(names), "utf-8")
        draft.replace(listing)
    return set(listing.read_text("utf-8").splitlines())


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hoptrace")


@contextmanager
def _hub(wanted: str) -> Iterator[None]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        yield
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        cause = str(error.__cause__ or error).strip().split("\n")[0].rstrip(".")
        raise ModelError(
            f"Could not download {wanted}: {cause}. "
            "Check the name and the connection, or name a folder that holds the model."
        ) from error


def _source(model: str) -> tuple[str, str]:
    """The repository and revision of NAME or NAME@REVISION. A branch stays at the commit that the cache
    has for it, so that all of a model's files come from one commit."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository, _, revision = model.partition("@")
    revision = revision or PINNED.get(repository, "main")
    ref = Path(HF_HUB_CACHE, "--".join(["models", *repository.split("/")]), "refs", revision)
    return repository, ref.read_text("utf-8").strip() if ref.is_file() else revision


def _download(model: str, revision: str, name: str, *others: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        return Path(hf_hub_download(model, name, revision=revision))
    except EntryNotFoundError as error:
        # A bad connection must not decide which file is used.
        if isinstance(error, LocalEntryNotFoundError) or not others:
            raise
    return _download(model, revision, *others)


def open_tokenizer(path: Path, most_tokens: int) -> "Tokenizer":
    with _loading:
        return _tokenizer(path.absolute(), path.stat().st_mtime_ns, most_tokens)


def open_onnx(path: Path, threads: int = 0) -> "InferenceSession":
    with _loading:
        return _session(path.absolute(), path.stat().st_mtime_ns, threads)


# Workspaces and tenants share a loaded model. `_changed_at` has a file that was replaced loaded again.
@lru_cache(MODELS_KEPT)
def _tokenizer(path: Path, _changed_at: int, most_tokens: int) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    return tokenizer


@lru_cache(MODELS_KEPT)
def _session(path: Path, _changed_at: int, threads: int) -> "InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Spinning threads would take the cores from whatever runs between two calls.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise ModelError(f"{path} is not a usable ONNX model. Delete it to get it again.") from error
