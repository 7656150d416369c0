"""Prompt tokens for each token of a corpus, and how close the dry run comes.

    python -m benchmarks.construction_tokens DATA_DIR/corpus.jsonl

A scripted server replies with each capitalised name as an entity, all of one type, so that the
deduplicator has real names to doubt. This measures cost, not accuracy.
"""

import argparse
import calendar
import json
import re
import tempfile
from functools import partial
from pathlib import Path

from tokenizers import Tokenizer

from hoptrace import Workspace
from hoptrace.models.hub import model_file
from hoptrace.text.words import STOP_WORDS
from tests.support.chat_server import ChatServer
from tests.support.scripted_builder import scripted_builder

NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+(?: (?:of |de )?[A-Z]\w+)*|^[A-Z]\w+(?: [A-Z]\w+)+")
NO_NAMES = STOP_WORDS - {"the"} | {month.lower() for month in calendar.month_name}


def capitalised_names(sentences):
    found = (name for sentence in sentences for name in NAME.findall(sentence))
    names = dict.fromkeys(name for name in found if name.split()[0].lower() not in NO_NAMES)
    parts = {word for name in names if " " in name for word in name.split()}  # a surname is no second entity
    return {"entities": [{"name": name, "type": "Person"} for name in names if name not in parts]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_file(str(model_file(arguments.tokenizer, "tokenizer.json")))

    def count(text):
        return len(tokenizer.encode(text, add_special_tokens=False).ids)

    texts = [json.loads(line)["text"] for line in arguments.corpus.read_text("utf-8").splitlines()]
    with (
        ChatServer(partial(scripted_builder, read=capitalised_names)) as server,
        tempfile.TemporaryDirectory() as folder,
        Workspace(folder, model="scripted", base_url=server.url) as kb,
    ):
        estimate = kb.estimate(arguments.corpus)
        report = kb.index(arguments.corpus)
    print(
        f"{report.entities:,} entities; calls:", {name: u.calls for name, u in report.usage.by_agent.items()}
    )
    print(f"dry run: {estimate.calls} calls, {estimate.input_tokens:,} prompt tokens")
    messages = [request.system + request.user for request in server.requests]
    schemas = [json.dumps(r.body["response_format"], separators=(",", ":")) for r in server.requests]
    # Some servers put the reply's JSON schema in the prompt, and some make a grammar of it.
    for name, counter in ((arguments.tokenizer, count), ("characters / 4", lambda text: len(text) / 4)):
        corpus = sum(map(counter, texts))
        for counted, parts in (("messages", messages), ("messages and schema", messages + schemas)):
            sent = sum(map(counter, parts))
            print(
                f"{name}, {counted}: {sent:,.0f} for {corpus:,.0f} in the corpus, {sent / corpus:.2f} times; "
                f"the dry run is off by {estimate.input_tokens / sent - 1:+.1%}"
            )


if __name__ == "__main__":
    main()
