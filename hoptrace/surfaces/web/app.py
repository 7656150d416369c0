"""Puts the routes, the page and the limits together."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse

from hoptrace.domain.errors import HoptraceError
from hoptrace.surfaces.web.access import Access
from hoptrace.surfaces.web.gate import Gate
from hoptrace.surfaces.web.index_page import PAGE, index_html
from hoptrace.surfaces.web.page_files import PageFiles
from hoptrace.surfaces.web.problems import Problem, explain
from hoptrace.surfaces.web.routes import (
    chat_completions,
    conversations,
    corrections,
    documents,
    graph,
    originals,
    questions,
    reviews,
    saved_reviews,
    status,
    uploads,
)

MEGABYTE = 2**20
WRITERS = 2  # a workspace takes one at a time; the second serves another tenant


@dataclass(frozen=True)
class Capacity:
    workers: int = 8
    requests: int = 128
    upload_megabytes: int = 200


def build_app(access: Access, capacity: Capacity) -> FastAPI:
    @asynccontextmanager
    async def pools(app: FastAPI) -> AsyncIterator[None]:
        # Separate pools, so that a long upload never holds up a question.
        app.state.askers = ThreadPoolExecutor(capacity.workers, "ask")
        app.state.writers = ThreadPoolExecutor(WRITERS, "write")
        app.state.uploads = {}  # a queue for each workspace
        yield
        for queue in app.state.uploads.values():
            queue.close()
        for pool in (app.state.askers, app.state.writers):
            pool.shutdown(wait=False, cancel_futures=True)

    problems: dict[int | str, dict[str, Any]] = {kind: {"model": Problem} for kind in ("4XX", "5XX")}
    app = FastAPI(
        title="hoptrace",
        summary="Multi-hop answers with their proof.",
        version="1",
        openapi_tags=[{"name": "page", "description": "For the page alone. They may change in any release."}],
        docs_url=None,  # both viewers load their code from the internet
        redoc_url=None,
        lifespan=pools,
        responses=problems,
        max_body_size=MEGABYTE,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for routes in (
        questions,
        reviews,
        saved_reviews,
        conversations,
        corrections,
        graph,
        documents,
        uploads,
        originals,
        status,
        chat_completions,
    ):
        app.include_router(routes.router)
    app.state.upload_bytes = capacity.upload_megabytes * MEGABYTE
    app.include_router(uploads.large, max_body_size=app.state.upload_bytes)
    app.add_api_route("/", lambda: HTMLResponse(index_html()), include_in_schema=False)
    app.mount("/page", PageFiles(directory=PAGE))
    for kind in (HoptraceError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, explain)
    app.add_middleware(Gate, access=access, most_requests=capacity.requests)
    return app
