"""Uploads that the server runs by itself, as a client sees them."""

import time

from tests.support.needs import PATIENCE_SECONDS


def settled(client, id):
    """Its state once it has ended, or waits for an answer."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        [state] = [state for state in client.get("/api/uploads").json()["uploads"] if state["id"] == id]
        if state["stage"] not in ("queued", "working"):
            return state
        time.sleep(0.02)
    raise TimeoutError(id)


def send(client, *files, **query):
    """Each file is a path and its content."""
    response = client.post("/api/uploads", files=[("files", file) for file in files], params=query)
    return settled(client, response.raise_for_status().json()["id"])


def answer(client, state, **body):
    client.post(f"/api/uploads/{state['id']}", json=body).raise_for_status()
    return settled(client, state["id"])


def texts(kb):
    return {listing.id: kb.text(listing.id) for listing in kb.documents()}
