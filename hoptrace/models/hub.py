"""Model files: from a folder, the local cache, or the Hugging Face hub."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from hoptrace.domain.errors import ModelError
from hoptrace.domain.hashing import content_id

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def model_file(model: str, *names: str) -> Path:
    """The first of the files `names` that a model has. The network is used only when the cache has none."""
    if Path(model).is_dir():
        for name in names:
            if (path := Path(model, name)).is_file():
                return path
        raise ModelError(f"The model folder {model} has no {' or '.join(names)}.")

    with _hub(f"{' or '.join(names)} of {model}"):
        from huggingface_hub import try_to_load_from_cache

        for name in names:
            if isinstance(cached := try_to_load_from_cache(model, name), str):
                return Path(cached)
        return _download(model, *names)


def model_files(model: str) -> set[str]:
    """The names of a model's files. The hub is asked once: its cache cannot tell a file that the model
    lacks from one not yet fetched."""
    if (folder := Path(model)).is_dir():
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    listing = cache_folder() / f"{content_id(model)}.files"
    if not listing.exists():
        with _hub(f"the list of files of {model}"):
            from huggingface_hub import list_repo_files

            names = list_repo_files(model)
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


def _download(model: str, name: str, *others: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        return Path(hf_hub_download(model, name))
    except EntryNotFoundError as error:
        # A bad connection must not decide which file is used.
        if isinstance(error, LocalEntryNotFoundError) or not others:
            raise
    return _download(model, *others)


def open_onnx(path: Path, threads: int = 0) -> "InferenceSession":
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
