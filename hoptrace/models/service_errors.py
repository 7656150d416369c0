"""Classifies a chat service's errors, which decides whether to retry, and redacts API keys."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from pydantic import SecretStr

_OVERFLOW = re.compile(
    r"context.?(length|size|window)|maximum context|too many tokens"
    r"|(prompt|input|request) (is )?too (long|large)|max_(completion_)?tokens\W* is too large",
    re.IGNORECASE,
)
_NO_QUOTA = re.compile(r"insufficient.(quota|credit|balance)|exceeded your current quota", re.IGNORECASE)
_FILTERED = re.compile(r"content.?(filter|policy|management)", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|(unknown|invalid) model|model\b.{0,80}(not found|not exist)", re.I)
_KEY = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+|(?<=://)[^/\s@]+(?=@)")


class Kind(Enum):
    KEY = auto()
    NO_MODEL = auto()
    NO_QUOTA = auto()
    RATE = auto()
    OVERFLOW = auto()
    FILTERED = auto()
    REJECTED = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    FLOOD = auto()
    SERVER = auto()


@dataclass(frozen=True, slots=True)
class Fault:
    kind: Kind
    detail: str  # one line, with no key in it
    retry_after: float | None = None


class ClassifiedError(Exception):
    """Replaces a client's own error, which holds the server's unredacted response."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.fault = fault


def without_keys(text: str, key: str = "") -> str:
    # A local server's placeholder key, such as "x", would blank out ordinary words.
    return _KEY.sub("***", text.replace(key, "***") if len(key) >= 6 else text)


def diagnose(error: Exception, model: object) -> Fault:
    """Classifies by HTTP status and message, since exception classes differ between providers."""
    for raised in (error, error.__cause__):
        if isinstance(raised, ClassifiedError):
            return raised.fault
    secret = getattr(model, "openai_api_key", None)
    key = secret.get_secret_value() if isinstance(secret, SecretStr) else ""
    response = getattr(error, "response", None)
    status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    body = getattr(error, "body", None)
    message = body.get("message") if isinstance(body, dict) else None
    detail = " ".join(without_keys(str(message or error), key).split())[:300].rstrip(".")
    return Fault(
        _kind(status, f"{error} {body}", " ".join(base.__name__ for base in type(error).__mro__)),
        f"HTTP {status}: {detail}" if status else detail or type(error).__name__,
        _retry_after(response),
    )


def _kind(status: int | None, wording: str, classes: str) -> Kind:
    if status == 402 or _NO_QUOTA.search(wording):
        return Kind.NO_QUOTA
    if status in (401, 403):
        return Kind.KEY
    if status == 413 or "ContextOverflow" in classes or _OVERFLOW.search(wording):
        return Kind.OVERFLOW
    if status == 429:
        return Kind.RATE
    if status == 404 or _NO_MODEL.search(wording):
        return Kind.NO_MODEL
    if _FILTERED.search(wording):
        return Kind.FILTERED
    if status in (408, 504) or "Timeout" in classes:
        return Kind.TIMEOUT
    if "Connect" in classes:
        return Kind.UNREACHABLE
    return Kind.REJECTED if status and status < 500 and status != 409 else Kind.SERVER


def _retry_after(response: object) -> float | None:
    headers = getattr(response, "headers", None) or {}
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
