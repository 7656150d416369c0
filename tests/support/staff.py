"""Dated staff memos, and a scripted model that reads them. It proves control flow, never accuracy."""

import re

from langchain_core.documents import Document

from tests.support.scripted_asker import Script, asking
from tests.support.scripted_builder import passages_in

NAME = r"[A-Z]\w+(?: [A-Z]\w+)?"
SAID = [
    (rf"({NAME}) \(in (\w+)\) reports to ({NAME})", "reports_to", {}),
    (rf"({NAME})() now reports to ({NAME})", "reports_to", {"valid_from": "now"}),
    (rf"({NAME})() reports to ({NAME})", "reports_to", {}),
    (rf"({NAME})() has left the team of ({NAME})", "reports_to", {"valid_to": "now"}),
    (rf"({NAME})() manages ({NAME})", "manages", {}),
    (rf"({NAME})() mentors ({NAME})", "mentors", {}),
    (rf"({NAME})() never advised ({NAME})", "advises", {}),
]


def memo(id, date, text):
    return Document(text, id=id, metadata={"date": date} if date else {})


def _read(sentences):
    facts = [
        {
            "subject": f"{found[1]} ({found[2]})" if found[2] else found[1],
            "relation": relation,
            "object": found[3],
            "sentence": number,
            "confidence": 0.95,
            **time,
        }
        for number, sentence in enumerate(sentences, 1)
        for pattern, relation, time in SAID
        if (found := re.match(pattern, sentence))
    ]
    names = dict.fromkeys(fact[end] for fact in facts for end in ("subject", "object"))
    return {"entities": [{"name": name, "type": "Person"} for name in names], "facts": facts}


def _extraction(request):
    passages = [{"passage": n, **_read(own)} for n, own in enumerate(passages_in(request), 1)]
    if "Make no new type" in request.system:
        for passage in passages:
            passage["facts"] = [fact for fact in passage["facts"] if fact["relation"] == "reports_to"]
    new = [{"name": relation, "description": relation, "confidence": 0.9} for _, relation, _ in SAID]
    return {"passages": passages, "new_types": new}


def _synonym(request):
    known, proposed = re.search(r"(.*)\nProposed: (\w+)", request.user).groups()
    other = {"manages": "reports_to", "reports_to": "manages"}.get(proposed, "none")
    same = other if other in known else None
    return {"same_as": same, "is_reversed": bool(same), "one_at_a_time": proposed == "reports_to"}


def _pairs(request):
    """Namesakes are one where both lines name the same department."""

    def is_same(block):
        _, first, second = block.split("\n")
        if first.split(" (")[0] != second.split(" (")[0]:
            return True
        told = re.findall(r"\[(\w+)\] ", first + second)
        return any(all(own in line.split(".")[0] for line in (first, second)) for own in told)

    blocks = request.user.split("\n\n")
    return {"pairs": [{"pair": n, "same": is_same(block)} for n, block in enumerate(blocks, 1)]}


def staff_script(**replies):
    relation = {"name": "reports_to", "description": "", "subject": "Person", "object": "Person"}
    return Script(
        ExtractionReply=_extraction,
        SynonymReply=_synonym,
        DuplicatesReply=_pairs,
        RelationsReply={"relations": [relation | {"one_at_a_time": True}]},
        **replies,
    )


def after(*moves):
    """An answerer that makes these moves, one in each pass, and then cites the last result whole."""

    def answerer(request):
        done = 4 - int(re.search(r"Passes left: (\d)", request.user)[1])
        if done < len(moves):
            return asking(moves[done])
        results = re.findall(r"^(Q\d+): ", request.user, re.MULTILINE)
        id = max(results, key=lambda own: int(own[1:]))
        return {"claims": [{"text": "These.", "evidence": [id]}], "short": f"{id}.name"}

    return answerer


def follow(start, *path, on="now"):
    return {"move": "follow", "start": start, "path": list(path), "on": on}
