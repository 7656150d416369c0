"""Every stored value that a question gives, on each property that holds it."""

import re
from collections import defaultdict
from itertools import product

from hoptrace.domain.plans import Query
from hoptrace.text.names import name_key
from hoptrace.text.words import STOP_WORDS, WORD, fold
from hoptrace.tools.cypher.anchors import LONGEST_PHRASE
from hoptrace.tools.cypher.interface import shown
from hoptrace.tools.cypher.source import LONGEST_ANCHOR, GraphSource

MOST_PHRASES = 20
HOLDERS_SHOWN = 10  # of one phrase


def describe_values(question: str, source: GraphSource) -> str:
    tokens = list(WORD.finditer(question))
    words = [fold(token.group()) for token in tokens]
    # The parts of a date or a code are no values of their own.
    joined = {
        at
        for at in range(1, len(tokens))
        if re.fullmatch(r"\d[-/:.,()]+\d", question[tokens[at - 1].end() - 1 : tokens[at].start() + 1])
    }
    places = defaultdict(list)
    for start in range(len(words)):
        for end in range(start + 1, min(len(words), start + LONGEST_PHRASE) + 1):
            is_plain = set(words[start:end]) <= STOP_WORDS and not (start and tokens[start].group().isupper())
            if start not in joined and end not in joined and not is_plain:
                for spelling in _paddings(words[start:end]):
                    places[spelling].append((start, end))
    held = defaultdict(list)
    for entry, count in source.anchor_index().holders(places):
        text = f"{entry.label}.{entry.property} = {shown(entry.value, LONGEST_ANCHOR + 20)}"
        for place in places[entry.words]:
            held[place].append(f"{text} x{count}" if count else text)
    outermost = [p for p in held if not any(o != p and o[0] <= p[0] and p[1] <= o[1] for o in held)]
    lines = {}
    for start, end in sorted(sorted(outermost, key=lambda place: place[0] - place[1])[:MOST_PHRASES]):
        holders, phrase = held[start, end], question[tokens[start].start() : tokens[end - 1].end()]
        more = f"; and {len(holders) - HOLDERS_SHOWN} more" if holders[HOLDERS_SHOWN:] else ""
        lines[phrase] = f"{shown(phrase)}: {'; '.join(holders[:HOLDERS_SHOWN])}{more}"
    head = "Values in the question, as stored, and how many nodes hold each:"
    return "\n".join([head, *lines.values()]) if lines else ""


def _paddings(words: list[str]) -> set[str]:
    """A date or a time, with and without its leading zeros."""
    spellings = {" ".join(words)}
    if 1 < len(words) <= 3 and all(word.isdigit() for word in words):
        forms = [{word.lstrip("0") or "0", word.zfill(2)} if len(word) < 3 else {word} for word in words]
        spellings |= {" ".join(parts) for parts in product(*forms)}
    return spellings


def has_only_stored_values(query: Query, source: GraphSource) -> bool:
    """Whether it has text values, and the graph holds each on a property that the query names."""
    given = [
        item
        for value in query.parameters.values()
        for item in (value if isinstance(value, list) else [value])
    ]
    texts = {item for item in given if isinstance(item, str) and name_key(item)}
    named = set(re.findall(r"\w+", query.cypher))
    stored = {
        entry.value
        for entry, _ in source.anchor_index().holders(map(name_key, texts))
        if named.issuperset(re.findall(r"\w+", f"{entry.label} {entry.property}"))
    }
    return bool(texts) and texts <= stored
