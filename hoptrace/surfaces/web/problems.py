"""Every error has one form, which is the one that OpenAI's clients read."""

import errno
import json
import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import Response

from hoptrace.domain.errors import HoptraceError, ModelError, StoreError, WorkspaceError
from hoptrace.operations.views import NoOriginal

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
PAGE_HEADER = "x-hoptrace-page"
# The first matching entry gives the status. Any other error of ours is the caller's mistake.
STATUSES = {ModelError: 502, StoreError: 503, WorkspaceError: 409, NoOriginal: 404, HoptraceError: 400}


class Cause(BaseModel):
    message: str
    type: str


class Problem(BaseModel):
    error: Cause


def problem_json(status: int, message: str) -> str:
    return json.dumps({"error": {"message": message, "type": HTTPStatus(status).name.lower()}})


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return Response(problem_json(status, message), status, headers, "application/json")


def status_of(error: Exception) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)


def message_for(request: Request, error: Exception) -> str:
    if PAGE_HEADER not in request.headers or not isinstance(error, HoptraceError):
        return str(error)
    if (message := error.for_the_page()) != str(error):
        logging.getLogger(__name__).warning("%r", str(error))  # whoever runs the server needs the rest
    return message


async def explain(request: Request, error: Exception) -> Response:
    if isinstance(cause := error.__cause__ or error, OSError) and cause.errno in NO_ROOM:
        return refusal(507, "The server has no room for this on its disk.")
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]]
        return refusal(422, "; ".join(faults))
    return refusal(status_of(error), message_for(request, error))
