"""`documents` and `where`, through the real server."""

from hoptrace import Workspace
from tests.support.leases import FILTERS, QUESTION, TEXTS, index_leases
from tests.support.serving import events, serving


def ids(items):
    return {item["document_id"] for item in items}


def test_asking_and_searching_use_only_the_documents_that_pass_the_filter(tmp_path):
    with Workspace(index_leases(tmp_path / "kb")) as kb, serving(kb) as client:
        assert ids(client.post("/api/search", json={"query": QUESTION}).json()) == set(TEXTS)

        for given, name in FILTERS:
            found = client.post("/api/search", json={"query": QUESTION} | given).json()
            plain = client.post("/api/ask", json={"question": QUESTION} | given).json()
            stream = client.post("/api/ask", json={"question": QUESTION, "stream": True} | given)

            assert ids(found) == {name}
            assert ids(plain["citations"]) == ids(dict(events(stream))["answer"]["citations"]) == {name}
