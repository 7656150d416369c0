"""Has Ollama refuse a prompt that is too long. Left alone, it drops a part of it without a word."""

import json

import httpx


def without_truncation(request: httpx.Request) -> httpx.Request:
    """Give it to the client as `auth`, the one hook that may replace a request: it has no such options."""
    # With `shift`, a long reply would push the start of the prompt out of the context.
    body = {**json.loads(request.content), "truncate": False, "shift": False}
    headers = {name: value for name, value in request.headers.items() if name != "content-length"}
    return httpx.Request(
        request.method, request.url, headers=headers, json=body, extensions=request.extensions
    )
