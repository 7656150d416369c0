import pytest

from tests.support.chat_server import ChatServer
from tests.support.harbour import summaries
from tests.support.scripted_asker import Script, quote_everything
from tests.support.scripted_builder import scripted_builder


@pytest.fixture
def server():
    """A scripted model that builds the graph, and then repeats all that it is shown."""
    plan = {"answer_type": "entity", "subplans": [{"anchor": 1, "path": ["led_by>"]}]}
    asker = Script(Summaries=summaries, AnswerReply=quote_everything, Plan=plan)
    with ChatServer(lambda r: asker(r) if r.form in asker.replies else scripted_builder(r)) as server:
        server.script = asker.replies
        yield server


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    return folder
