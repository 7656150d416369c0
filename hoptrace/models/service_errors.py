"""Classifies a chat service's errors, which decides whether to retry, and redacts API keys."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from pydantic import SecretStr

from hoptrace.models.runnables import models_in

_OVERFLOW = re.compile(
    r"context.?(length|size|window|limit)|maximum context|too many tokens"
    r"|(prompt|input|request) (is )?too (long|large)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient.(quota|credit|balance)|credit balance is too low", re.IGNORECASE)
_DAILY_QUOTA = re.compile(r"quotaId\W+\w*PerDay")  # Google's, which comes with a misleading short delay
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")  # Google sends it in the body
_FILTERED = re.compile(r"content.?(filter|policy|management)|flagged_input|requires moderation", re.I)
_CAP_REACHED = re.compile(r"output limit was reached")
_BAD_KEY = re.compile(r"API_KEY_INVALID")  # Google's, which comes with status 400
_NO_MODEL = re.compile(r"model_not_found|(unknown|invalid) model|model\b.{0,80}(not found|not exist)", re.I)
_KEY = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+|(?<=://)[^/\s@]+(?=@)")

# LangChain's error classes, for the clients whose errors carry no status.
_STATUS_OF_CLASS = {
    "ModelAuthenticationError": 401,
    "ModelPermissionDeniedError": 403,
    "ModelInvalidRequestError": 400,
    "ModelNotFoundError": 404,
    "ModelRateLimitError": 429,
}


class Kind(Enum):
    KEY = auto()
    NO_MODEL = auto()
    NO_QUOTA = auto()
    RATE = auto()
    OVERFLOW = auto()
    CUT_OFF = auto()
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
    received: str | None = None  # the text so far, if the server had accepted the request: it is paid for


class ClassifiedError(Exception):
    """Replaces a client's own error, which holds the server's unredacted response."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.fault = fault


def without_keys(text: str, key: str = "") -> str:
    # A local server's placeholder key, such as "x", would blank out ordinary words.
    return _KEY.sub("***", text.replace(key, "***") if len(key) >= 6 else text)


def diagnose(error: Exception, model: Any) -> Fault:
    """Classifies by HTTP status, then by LangChain's error class; wording only breaks ties."""
    raised: BaseException | None = error
    while raised:
        if isinstance(raised, ClassifiedError):
            return raised.fault
        raised = raised.__cause__
    classes = [base.__name__ for base in type(error).__mro__]
    status = _status(error) or next(filter(None, map(_STATUS_OF_CLASS.get, classes)), None)
    body = getattr(error, "body", None)
    message = _message(body) or str(error)
    for key in _keys(model):
        message = without_keys(message, key)
    detail = " ".join(without_keys(message).split())[:300].rstrip(".")
    wording = f"{error} {body}"
    kind, response = _kind(status, wording, " ".join(classes)), getattr(error, "response", None)
    # Azure's client raises on a filtered reply, and OpenAI's on one that it cannot read or that failed.
    was_accepted = getattr(response, "status_code", None) == 200 or (kind is Kind.FILTERED and not status)
    return Fault(
        kind,
        f"HTTP {status}: {detail}" if status else detail or type(error).__name__,
        _retry_after(response, wording),
        "" if was_accepted else None,
    )


def _keys(runnable: Any) -> list[str]:
    fields = [value for model, _ in models_in(runnable) for value in getattr(model, "__dict__", {}).values()]
    return [value.get_secret_value() for value in fields if isinstance(value, SecretStr)]


def _status(error: Exception) -> int | None:
    response = getattr(error, "response", None)
    if isinstance(response, dict):  # the AWS client's
        status = response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    else:
        status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    return status if isinstance(status, int) and status >= 400 else None


def _message(body: object) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    return str(body.get("message") or _message(body.get("error"))) if isinstance(body, dict) else ""


def _kind(status: int | None, wording: str, classes: str) -> Kind:
    if status == 403 and _FILTERED.search(wording):
        return Kind.FILTERED
    if status == 402 or _NO_CREDIT.search(wording) or _DAILY_QUOTA.search(wording):
        return Kind.NO_QUOTA
    if status in (401, 403) or _BAD_KEY.search(wording):
        return Kind.KEY
    if status is None and ("authentication" in wording or "NoCredentials" in classes):
        return Kind.KEY
    if status == 429:
        # One request that is larger than a whole minute's allowance never passes, however long the wait.
        return Kind.OVERFLOW if "Request too large" in wording else Kind.RATE
    if status == 413 or "ContextOverflow" in classes or _OVERFLOW.search(wording):
        return Kind.OVERFLOW
    if status == 404 or _NO_MODEL.search(wording):
        return Kind.NO_MODEL
    if "ModelRefusal" in classes or _FILTERED.search(wording):
        return Kind.FILTERED
    if _CAP_REACHED.search(wording):
        return Kind.CUT_OFF
    if status in (408, 504) or "Timeout" in classes:
        return Kind.TIMEOUT
    if "Connect" in classes:
        return Kind.UNREACHABLE
    return Kind.REJECTED if status and status < 500 and status != 409 else Kind.SERVER


def _retry_after(response: object, wording: str) -> float | None:
    if isinstance(response, dict):  # the AWS client's
        headers = response.get("ResponseMetadata", {}).get("HTTPHeaders", {})
    else:
        headers = getattr(response, "headers", None) or {}
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return float(delay[1]) if (delay := _RETRY_DELAY.search(wording)) else None
