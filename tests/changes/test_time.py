"""A new chief executive, from indexing to the answer."""

import re

import pytest
from langchain_core.documents import Document

from tests.support.scripted_asker import question_in
from tests.support.typed_graph import workspace

OLD = Document(
    "Ada Byron has led Acme since 2015. Ada Byron works for Acme.", id="old", metadata={"date": "2015"}
)
NEW = Document(
    "Ben Okri has led Acme since 2021. Ben Okri works for Acme.", id="new", metadata={"date": "2021"}
)
TERMS = """MATCH ()-[f:FACT {relation: $relation}]->(p)
RETURN p.name, f.valid_from, f.valid_to ORDER BY f.valid_from"""
LEADER = re.compile(r"(\w+ \w+) has led|led_by\W+(?:target\W+)?(\w+ \w+)")
QUESTIONS = {
    "entity": "Who leads Acme?",
    "triple": "Who leads Acme?",
    "path": "Who is Acme led by?",
    "community": "Who leads Acme?",
}


def terms(kb, relation="led_by"):
    return [tuple(row.values()) for row in kb.cypher(TERMS, {"relation": relation}).rows]


def leaders_in(text):
    """By a sentence, or by a row of facts."""
    return {"".join(match) for match in LEADER.findall(text)}


@pytest.mark.parametrize("order", [(OLD, NEW), (NEW, OLD)], ids=["in order", "newest first"])
def test_a_new_chief_closes_the_old_term_on_every_route(order, server):
    with workspace("kb", server) as kb:
        for document in order:
            kb.index(document)

        assert terms(kb) == [("Ada Byron", "2015", "2021"), ("Ben Okri", "2021", None)]
        assert [ended for *_, ended in terms(kb, "works_for")] == [None, None]

        for route, question in QUESTIONS.items():
            tool = "survey" if route == "community" else "query"
            server.script["DecomposerReply"] = lambda r, route=route, tool=tool: {
                "question": question_in(r),
                "moves": [{"move": tool, "text": question_in(r), "route": route}],
            }
            server.requests.clear()
            # The route is in the question, so that the cache does not repeat another route's reply.
            then = kb.ask(f"{question} ({route})", as_of="2018-06-01", effort="deep")
            shown = " ".join(request.user for request in server.requests if request.form == "AnswerReply")

            assert then.route == tool and not then.abstained
            assert leaders_in(repr(then)) == leaders_in(shown) == {"Ada Byron"}
        for scope in ("global", "hybrid"):
            assert leaders_in(repr(kb.ask("Who leads Acme?", scope=scope, as_of="2018"))) == {"Ada Byron"}

    with workspace("kb", server, model=None) as kb:
        assert kb.ask("Who has led Acme?", as_of="2018").short == "Ada Byron"
        for as_of in ("2022", None):  # where documents disagree, it headlines neither or the later
            answer = kb.ask("Who has led Acme?", as_of=as_of)
            assert answer.short in (None, "Ben Okri") and "Ben Okri" in answer.text

        kb.remove("new")

        assert terms(kb) == [("Ada Byron", "2015", None)]
