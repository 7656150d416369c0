"""One OpenAI-compatible server for all three systems. It counts what it is sent, and replies in the form that
each asks for, with capitalised words as the entities. It says nothing about accuracy."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

from benchmarks.construction_tokens import capitalised_names
from tests.support.chat_server import Request
from tests.support.scripted_builder import scripted_builder

DIMENSIONS = {"text-embedding-3-large": 3072, "scripted": 256}  # GraphRAG's default, and LightRAG's here
DONE = "<|COMPLETE|>"
ABOUT = "A thing that the text speaks of, described in one sentence of about twenty words, as a model would."


def names_in(text):
    return [entity["name"] for entity in capitalised_names(text.splitlines())["entities"]]


def reply_to(body):
    request = Request(body, {})
    user, everything = request.user, " ".join(message["content"] for message in body["messages"])
    if request.form == "AnswerReply":  # hoptrace
        return {"claims": [{"text": "It says so.", "evidence": ["P1.1"]}]}
    if request.form == "Checks":
        return {"checks": [{"claim": 1, "verdict": "supported"}]}
    if "Reply with one JSON object of this form" in request.system:
        return scripted_builder(request, read=capitalised_names)
    if "Based on the last extraction task" in user or user.startswith("MANY entities"):
        return DONE
    if "---Input Text---" in user:  # LightRAG
        names = names_in(user.rpartition("---Input Text---")[2].partition("---Output---")[0])
        rows = [["entity", name, "Person", ABOUT] for name in names]
        rows += [["relation", a, b, "related", ABOUT] for a, b in pairwise(names)]
        return "\n".join([*("<|#|>".join(row) for row in rows), DONE])
    if "high_level_keywords" in everything:
        query = everything.rpartition("User Query:")[2].partition("---")[0]
        return {
            "high_level_keywords": query.split()[:6],
            "low_level_keywords": names_in(query) or query.split(),
        }
    if "-Real Data-" in user and "Entity_types:" in user:  # GraphRAG
        names = [name.upper() for name in names_in(user.rpartition("\nText: ")[2].partition("####")[0])]
        rows = [['"entity"', name, "PERSON", ABOUT] for name in names]
        rows += [['"relationship"', a, b, ABOUT, "5"] for a, b in pairwise(names)]
        return "\n##\n".join(f"({'<|>'.join(row)})" for row in rows) + f"\n{DONE}"
    if "rating_explanation" in everything:
        findings = [{"summary": "A finding", "explanation": ABOUT * 3}] * 5
        return {
            "title": "A community",
            "summary": ABOUT * 2,
            "rating": 5,
            "rating_explanation": ABOUT,
            "findings": findings,
        }
    return ABOUT


def vector_of(text, width):
    """A bag of words, so that like texts are near and each system retrieves as much as it normally would."""
    vector = [1.0] + [0.0] * (width - 1)
    words = set(re.findall(r"\w+", text.lower()))
    for word in words:
        vector[1 + zlib.crc32(word.encode()) % (width - 1)] = len(words) ** -0.5
    return vector


class CountingServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take(self):
        """The messages and the reply's JSON schema of each chat call since it was last asked."""
        calls, self.calls = self.calls, []
        return [messages for messages, _ in calls], [schema for _, schema in calls]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        result = {"id": "1", "created": 0, "model": body["model"]}
        result["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        if self.path.endswith("/embeddings"):
            texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
            data = [
                {"object": "embedding", "index": n, "embedding": vector_of(text, DIMENSIONS[body["model"]])}
                for n, text in enumerate(texts)
            ]
            return self.send(json.dumps(result | {"object": "list", "data": data}))
        schema = (body.get("response_format") or {}).get("json_schema")
        messages = " ".join(message["content"] for message in body["messages"])
        self.server.calls.append((messages, json.dumps(schema, separators=(",", ":")) if schema else ""))
        del result["usage"]
        reply = reply_to(body)
        message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
        choices = [
            {"index": 0, "delta" if body.get("stream") else "message": message, "finish_reason": "stop"}
        ]
        if body.get("stream"):
            chunk = json.dumps(result | {"object": "chat.completion.chunk", "choices": choices})
            return self.send(f"data: {chunk}\n\ndata: [DONE]\n\n", "text/event-stream")
        return self.send(json.dumps(result | {"object": "chat.completion", "choices": choices}))

    def send(self, text, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data := text.encode())))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
