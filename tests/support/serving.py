"""The real server on a loopback port, and a real browser."""

import json
import shutil
import threading
from contextlib import contextmanager

import httpx

from hoptrace.surfaces.web.access import Access
from hoptrace.surfaces.web.app import Capacity, build_app
from hoptrace.surfaces.web.server import address_of, listen, server_for
from tests.support.needs import PATIENCE_SECONDS

THREE_HOPS = "Where did the father of the author of Note G die?"
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


@contextmanager
def serving(workspaces, **capacity):
    """Yields a client whose `base_url` is the server's."""
    with listen("127.0.0.1", 0) as listener:
        server = server_for(build_app(Access(workspaces), Capacity(**capacity)))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = address_of(listener)
        with httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as client:
            thread.start()
            try:
                client.get("/")
                yield client
            finally:
                server.should_exit = True
                thread.join()


def events(response):
    blocks = [block.split("\n") for block in response.text.split("\n\n") if block.startswith("event: ")]
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(), args=quiet) as browser,
    ):
        yield browser
