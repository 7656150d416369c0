"""The graph's shape and an interface, as text for a model, within a budget."""

import json
from collections import defaultdict
from collections.abc import Sequence

from hoptrace.domain.graph import Json, Property, Shape
from hoptrace.domain.plans import Branch, Link, Reach
from hoptrace.models.tokens import estimate_tokens
from hoptrace.tools.cypher.similarity import Similarity
from hoptrace.tools.cypher.source import is_embedding

INTERFACE_TOKENS = 1900
ANCHOR_TOKENS = 600  # left for them, however large the rest is
SHAPE_TOKENS = 2500
LISTED_CHARACTERS = 1400
LONGEST_VALUE = 60


def shown(value: Json, longest: int = LONGEST_VALUE) -> str:
    """As JSON on one line, cut short, and without embeddings."""
    text = json.dumps(_without_embeddings(value), ensure_ascii=False)
    return text if len(text) <= longest else f"{text[:longest]}…"


def _without_embeddings(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _without_embeddings(item) for key, item in value.items() if not is_embedding(item)}
    if isinstance(value, list):
        return "(vector)" if is_embedding(value) else [_without_embeddings(item) for item in value]
    return value


def describe_shape(shape: Shape, asked: Sequence[str] = (), similarity: Similarity | None = None) -> str:
    """Where it does not all fit, the parts most like the question's words stay."""
    lines = []
    for label in shape.labels:
        also = f"; may also be :{', :'.join(label.filed_under)}" if label.filed_under else ""
        called = (
            f"; called by {' + '.join(filter(None, (label.title, label.title_end)))}" if label.title else ""
        )
        described = f"(:{label.name}{_properties(label.properties)}) x{label.count}"
        lines.append((label.name, f"{described}{called}{also}"))
    for s in shape.signatures:
        line = f"(:{s.source})-[:{s.type}{_properties(s.properties)}]->(:{s.target}) x{s.count}"
        if s.named_by:
            line += (
                f"; the relation is the {s.named_by[0]}'s `{s.named_by[1]}`,"
                f" such as: {', '.join(s.relations)}"
            )
        lines.append((s.type, line))
    if similarity and sum(estimate_tokens(line) for _, line in lines) > SHAPE_TOKENS:
        lines.sort(key=lambda named: -similarity.of_words(asked, named[0]))
    kept: list[str] = []
    room = SHAPE_TOKENS
    for _, line in lines:
        if (room := room - estimate_tokens(line)) < 0 and kept:
            kept.append(f"(and {len(lines) - len(kept)} more)")
            break
        kept.append(line)
    return "\n".join(kept)


def _properties(properties: Sequence[Property]) -> str:
    listed = ", ".join(f"{item.name}: {item.type}{_values(item)}" for item in properties[:30])
    return f" {{{listed}}}" if listed else ""


def _values(item: Property) -> str:
    if item.name in ("id", "passages"):
        return ""
    form = f" ({item.form})" if item.form else ""
    every = "|".join(shown(value, LISTED_CHARACTERS) for value in item.samples)
    if item.is_listed and item.distinct < item.filled and len(every) <= LISTED_CHARACTERS:
        return f"{form} one of {every}"
    # The shortest shows whether a date is padded with zeros.
    example = min(item.samples, key=len) if item.form else item.samples[len(item.samples) // 2]
    return f"{form} e.g. {shown(example, 32)}"


def within_budget(shape_text: str, reaches: Sequence[Reach]) -> tuple[tuple[Reach, ...], str]:
    """Drops the branches least like the question until the text fits."""

    def worth(reach: Reach, branch: Branch) -> float:
        return reach.anchor.score + branch.similarity - 0.6 * len(branch.links)

    room = max(INTERFACE_TOKENS, estimate_tokens(shape_text) + ANCHOR_TOKENS)
    floors = sorted({worth(reach, branch) for reach in reaches for branch in reach.branches})
    for floor in (*floors[:: max(1, len(floors) // 40)], float("inf")):
        kept = []
        for reach in reaches:
            paths = {
                b.links[:n]
                for b in reach.branches
                if worth(reach, b) >= floor
                for n in range(len(b.links) + 1)
            }
            kept.append(
                Reach(reach.anchor, reach.properties, tuple(b for b in reach.branches if b.links in paths))
            )
        if estimate_tokens(_describe(shape_text, kept, repeats=True)) <= room:
            break
    return tuple(kept), _describe(shape_text, kept, repeats=False)


def _describe(shape_text: str, reaches: Sequence[Reach], repeats: bool) -> str:
    """Without `repeats`, a second hop that was shown before is only named."""
    seen: set[Link] | None = None if repeats else set()
    anchors = [_describe_reach(number, reach, seen) for number, reach in enumerate(reaches, start=1)]
    return "\n".join(["Graph:", shape_text, "", "Anchors:", *(anchors or ["(none)"])])


def _describe_reach(number: int, reach: Reach, seen: set[Link] | None) -> str:
    anchor = reach.anchor
    head = (
        f"A{number} {shown(anchor.phrase)} matches {anchor.label}.{anchor.property}"
        f" = {shown(anchor.value, 130)}"
    )
    lines = [f"{head} {shown(reach.properties, 240)}" if reach.properties else head]
    onward = defaultdict(list)
    for branch in reach.branches:
        onward[branch.links[:-1]].append(branch)
    for first in onward[()]:
        lines.append(f" {_describe_branch(first, 3)}")
        known = [second.links[-1] for second in onward[first.links] if second.links[-1] in (seen or ())]
        for second in (second for second in onward[first.links] if second.links[-1] not in known):
            thirds = " | ".join(third.links[-1].name for third in onward[second.links])
            lines.append(f"  {_describe_branch(second, 1)}{f' then {thirds}' if thirds else ''}")
        lines += [f"  as above: {' | '.join(link.name for link in known)}"] if known else []
        if seen is not None:
            seen.update(second.links[-1] for second in onward[first.links])
    return "\n".join(lines)


def _describe_branch(branch: Branch, examples: int) -> str:
    link = branch.links[-1]
    also = f" (also {', '.join(link.relations[1:])})" if link.relations[1:] else ""
    return f"{link.name}{also} x{branch.count}: {', '.join(shown(e, 40) for e in branch.examples[:examples])}"
