"""Scripted replies for the retrieval agents. They prove control flow, never accuracy."""

import re


def cite(request, words):
    """The id of the sentence in the prompt that holds `words`."""
    return re.search(rf"^(P\d+\.\d+) .*{re.escape(words)}", request.user, re.MULTILINE)[1]


def written(text, evidence, short=None, **rest):
    return {"claims": [{"text": text, "evidence": evidence}], "short": short, **rest}


def lacking(follow_up=None):
    moves = [{"move": "search", "text": follow_up}] if follow_up else []
    return {"claims": [], "missing": "The birthplace is not given.", "moves": moves}


def asking(*moves):
    return {"claims": [], "missing": "More is needed.", "moves": list(moves)}


def whole_question(request):
    kind = "query" if "There are no documents" in request.user else "search"
    return {"question": question_in(request), "moves": [{"move": kind, "text": question_in(request)}]}


def question_in(request):
    return re.search(r"^Question: (.*)", request.user, re.MULTILINE)[1]


def all_supported(request):
    numbers = re.findall(r"^Claim (\d+):", request.user, re.MULTILINE)
    return {"checks": [{"claim": int(number), "verdict": "supported"} for number in numbers]}


class Script:
    """Replies by the name of the reply's model. A list is used up in turn; a function gets the request."""

    def __init__(self, **replies):
        self.replies = {
            "DecomposerReply": whole_question,
            "Spellings": {"names": []},
            "Checks": all_supported,
            "Judgement": {"sufficient": True},
            **replies,
        }

    def __call__(self, request):
        reply = self.replies[request.form]
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        return reply(request) if callable(reply) else reply


def quote_everything(request):
    sentences = re.findall(r"^(P\d+\.\d+) (.*)", request.user, re.MULTILINE)
    return {"claims": [{"text": text, "evidence": [id]} for id, text in sentences]}
