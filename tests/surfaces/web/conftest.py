import shutil

import pytest

from hoptrace import Workspace
from tests.support.needs import PATIENCE_SECONDS, beyond_everyday, unavailable
from tests.support.serving import chromium, find_chromium, serving

LOCAL = ("http://127.0.0.1:", "blob:http://127.0.0.1:", "file:")


@pytest.fixture(scope="session")
def served(untouched_example, tmp_path_factory):
    """A client of a server over the example corpus. Tests must leave its documents as they are."""
    folder = shutil.copytree(untouched_example, tmp_path_factory.mktemp("served") / "kb")
    with Workspace(folder) as workspace, serving(workspace) as client:
        yield client


# Not for the session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def browser():
    beyond_everyday()
    if not find_chromium():
        unavailable("Chromium is not on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails its test on a script error, an alert, a content policy breach, or a call to another host."""
    faults = []
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(LOCAL) or faults.append(r.url))
    yield page
    page.close()
    assert faults == []
