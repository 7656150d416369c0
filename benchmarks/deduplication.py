"""The deduplicator's precision and recall on model-labelled mentions, and its speed on 100,000 names.

    python benchmarks/deduplication.py [--names N]

With HOPTRACE_MODEL set (and OPENAI_BASE_URL, OPENAI_API_KEY), that model also judges the doubtful pairs.
"""

import argparse
import random
import re
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from itertools import accumulate, combinations
from pathlib import Path

from hoptrace.agents.construction.deduplicator import ChatDeduplicator
from hoptrace.domain.documents import Document
from hoptrace.domain.extraction import EntityMention, Excerpt, Extraction
from hoptrace.models.chat import Chat, connect
from hoptrace.models.embedder import OnnxEmbedder
from hoptrace.prompts.extractor import Findings
from hoptrace.settings import load_settings
from hoptrace.stores.ledger import Ledger
from hoptrace.text.passages import split_document
from hoptrace.tools.extraction.checks import check_findings
from hoptrace.tools.resolution.keys import name_key
from hoptrace.tools.resolution.resolver import Resolver
from hoptrace.tools.schemas.loader import load_schema

LABELLED = Path(__file__).with_name("duplicates.txt")
GENERAL = load_schema("general")
NAMES_PER_DOCUMENT = 10


@contextmanager
def empty_resolver():
    with tempfile.TemporaryDirectory() as folder, closing(Ledger(Path(folder))) as ledger:
        ledger.schemas.adopt(GENERAL)
        yield Resolver(ledger, OnnxEmbedder())


def add_document(ledger, id, text):
    document = Document(id, text)
    ledger.documents.admit(document)
    piece = split_document(document)[0]
    ledger.passages.replace(id, [piece])
    return Excerpt(piece.passage, ((0, len(text)),))


def add_labelled(ledger):
    """Returns each document's entity number."""
    labels = {}
    blocks = [block.splitlines() for block in LABELLED.read_text("utf-8").strip().split("\n\n")]
    for label, (type, *lines) in enumerate(block for block in blocks if not block[0].startswith("#")):
        for line in lines:
            name = re.search(r"\[(.+?)\]", line)[1]
            entity = {"name": name, "type": type, "aliases": re.findall(r"\{(.+?)\}", line)}
            facts = [
                {"subject": name, "relation": attribute, "object": value, "sentence": 1, "confidence": 1}
                for attribute, value in re.findall(r"<(\w+): (.+?)>", line)
            ]
            id = f"d{len(labels)}"
            excerpt = add_document(ledger, id, re.sub(r"<\w+: |[][{}>]", "", line))
            extraction = check_findings(Findings(entities=[entity], facts=facts), excerpt, GENERAL)
            assert not extraction.dropped, line
            ledger.extractions.store(extraction, "benchmark")
            labels[id] = label
    return labels


def pairs_within(groups):
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def score(title, ledger, labels):
    by_label = defaultdict(list)
    for document, label in labels.items():
        by_label[label].append(document)
    true = pairs_within(by_label.values())
    found = pairs_within(
        [passage.document_id for passage in ledger.passages.get(ledger.entities.passages(entity.id))]
        for entity in ledger.entities.all()
    )
    right = len(found & true)
    print(
        f"{title:<40} precision {right / len(found):.3f}  recall {right / len(true):.3f}  "
        f"({right}/{len(found)}/{len(true)})"
    )
    return found - true


def accuracy():
    settings = load_settings({})
    with empty_resolver() as resolver:
        ledger = resolver.ledger
        labels = add_labelled(ledger)
        resolver.settle()
        doubts = ledger.senses.doubts(None, limit=-1)
        print(f"{len(labels)} mentions of {len(set(labels.values()))} entities; {len(doubts)} doubtful pairs")
        wrong = score("rules alone", ledger, labels)
        if settings.model:
            key = settings.api_key and settings.api_key.get_secret_value()
            chat = Chat(connect(settings.model, settings.base_url, key, settings.timeout), settings.model)
            ChatDeduplicator(resolver, chat).deduplicate(lambda _: None)
            wrong = score(f"rules and {settings.model}", ledger, labels)
        for pair in sorted(wrong):
            print("  wrongly merged:", " / ".join(map(ledger.documents.text, pair)))
        # The bounds on what any model can do with these candidates.
        for title, judge in (
            ("always right", lambda a, b: a == b),
            ("that always says yes", lambda a, b: True),
        ):
            for doubt in doubts:
                ledger.senses.judge(
                    doubt.pair, judge(labels[doubt.first.document_id], labels[doubt.second.document_id])
                )
            resolver.settle()
            score(f"rules and a judge {title}", ledger, labels)


def made_up_names(count):
    """Distinct names whose words follow Zipf's law, as real ones do. One in ten is a variant of another."""
    dice = random.Random(0)
    syllables = [a + b + c for a in "bcdfghklmnprstvwz" for b in "aeiou" for c in ("", "n", "r", "l")]
    words = ["".join(dice.choices(syllables, k=dice.randint(2, 3))).title() for _ in range(40_000)]
    weights = list(accumulate(1 / (rank + 20) for rank in range(len(words))))
    names = {}
    while len(names) < count:
        type = dice.choices(["Person", "Organization", "Place", "Work", "Concept"], [40, 20, 15, 15, 10])[0]
        parts = dice.choices(words, cum_weights=weights, k=dice.choice([2, 2, 3]))
        name = " ".join(parts)
        names[name.lower() if type == "Concept" else name] = type
        if dice.random() < 0.11:
            names[dice.choice([name.upper(), f"{name} Inc.", f"{name[0]}. {parts[-1]}", name[:-1]])] = type
    return list(names.items())[:count]


def speed(count):
    names = made_up_names(count)
    with empty_resolver() as resolver:
        ledger = resolver.ledger

        def add(id, lot):
            passage = add_document(ledger, id, "A list of names.").passage
            mentions = tuple(EntityMention(name, name_key(name, id), type, 0, 1) for name, type in lot)
            ledger.extractions.store(Extraction(passage.id, mentions), "benchmark")

        with ledger.write():
            for start in range(0, count, NAMES_PER_DOCUMENT):
                add(f"d{start}", names[start : start + NAMES_PER_DOCUMENT])
        began = time.perf_counter()
        resolver.settle()
        print(
            f"{count:,} names: {time.perf_counter() - began:.1f} s, with the embedding of terms; "
            f"{ledger.entities.count():,} entities, {ledger.senses.count_undecided_pairs():,} doubtful pairs"
        )
        add("one more", [(f"{name} Trust", type) for name, type in names[:5]] + names[5:10])
        began = time.perf_counter()
        resolver.settle()
        print(f"one more document: {(time.perf_counter() - began) * 1000:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=int, default=100_000, help="0 skips the timing")
    count = parser.parse_args().names
    accuracy()
    if count:
        speed(count)
