import os
import secrets
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import needs, servers
from tests.support.needs import EXAMPLE, ROOT, unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PROVIDERS = ("ANTHROPIC_", "AZURE_OPENAI_", "AWS_", "GOOGLE_", "GEMINI_", "OLLAMA_")
# The developer's own settings must not reach the tests, nor the tests any service.
for name in list(os.environ):
    if name.startswith(("HOPTRACE_", "OPENAI_", "NEO4J_", "LANGSMITH_", "LANGCHAIN_", *PROVIDERS)):
        del os.environ[name]
# Nor may the AWS client look for credentials, in files or at the metadata address.
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true"}
os.environ |= dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), os.devnull)
# Ray reads these when it is imported. The first keeps its clients on loopback.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
os.environ |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="add servers, Ray, the browser and the slow tests")


def pytest_configure(config):
    needs.everyday_only = not (config.getoption("--all") or needs.IN_CI)
    # A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow"):
        needs.beyond_everyday()


@pytest.fixture(autouse=True)
def away_from_any_dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared_data() -> Path:
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        unavailable("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def neo4j_server():
    with servers.Neo4j() as server:
        yield server


@pytest.fixture
def neo4j(neo4j_server, monkeypatch):
    """An empty database, with its password in the environment."""
    neo4j_server.empty()
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    return neo4j_server


@pytest.fixture(scope="session")
def chroma():
    with servers.Chroma() as server:
        yield server


@pytest.fixture(scope="session")
def untouched_example(tmp_path_factory) -> Path:
    """A workspace of the example corpus, which is only ever copied."""
    from hoptrace import Workspace

    folder = tmp_path_factory.mktemp("example")
    with Workspace(folder) as workspace:
        workspace.index(EXAMPLE)
    return folder


@pytest.fixture(scope="session")
def example_folder(untouched_example, tmp_path_factory) -> Path:
    """Tests share it, and leave their conversations in it. One that changes its documents takes a copy."""
    return Path(shutil.copytree(untouched_example, tmp_path_factory.mktemp("shared") / "kb"))


@pytest.fixture(scope="session")
def example(example_folder):
    from hoptrace import Workspace

    with Workspace(example_folder) as workspace:
        yield workspace


@pytest.fixture
def example_copy(untouched_example, tmp_path) -> Path:
    return Path(shutil.copytree(untouched_example, tmp_path / "copy"))
