"""Findings with their texts filled in. State holds only ids, so each node asks for this anew."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from hoptrace.domain.answers import Finding, Hop, Result
from hoptrace.domain.documents import Passage, Span
from hoptrace.state.ask import RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.interface import shown

MOST_PASSAGES = 14
PROVENANCE_PER_FINDING = 4
ROWS_SHOWN = 30


@dataclass(frozen=True)
class Source:
    passage: Passage
    sentences: tuple[Span, ...]
    about: str = ""  # its document's name and date, where it has them

    def text_of(self, span: Span) -> str:
        return self.passage.text[span.start - self.passage.start : span.end - self.passage.start]

    def holds(self, span: Span) -> bool:
        passage = self.passage
        return passage.document_id == span.document_id and passage.start <= span.start < passage.end


@dataclass(frozen=True)
class Evidence:
    findings: tuple[Finding, ...]
    sources: dict[str, Source]  # by passage id, best first
    results: tuple[Result, ...]
    shown: int  # how many of the sources a model is shown

    def source_of(self, span: Span) -> Source | None:
        return next((source for source in self.sources.values() if source.holds(span)), None)

    def resolve(self, reference: str) -> list[Span] | int | None:
        """The spans that an id such as P2.1 or P2 stands for, or the place of the result Q1."""
        if (found := re.fullmatch(r"\W*([PQ])(\d{1,4})(?:\.(\w+))?\W*", reference.upper())) is None:
            return None
        at, within = int(found[2]) - 1, found[3]
        if found[1] == "Q":
            return at if 0 <= at < len(self.results) else None
        if not 0 <= at < min(len(self.sources), self.shown):
            return None
        sentences = list(list(self.sources.values())[at].sentences)
        if within is None:
            return sentences
        return (
            [sentences[int(within) - 1]] if within.isdecimal() and 0 < int(within) <= len(sentences) else None
        )

    def describe(self) -> str:
        blocks = [f"Q{n}: {describe_result(result)}" for n, result in enumerate(self.results, start=1)]
        for number, source in enumerate(list(self.sources.values())[: self.shown], start=1):
            lines = [
                f"P{number}.{n} {' '.join(source.text_of(s).split())}"
                for n, s in enumerate(source.sentences, 1)
            ]
            place = ", ".join(filter(None, (source.about, source.passage.heading)))
            blocks.append("\n".join([f"P{number} from {place}", *lines] if place else lines))
        return "\n\n".join([*self._summaries(), *blocks])

    def _summaries(self) -> Iterator[str]:
        places = {id: f"P{number}" for number, id in enumerate(self.sources, start=1)}
        for summary in (summary for finding in self.findings for summary in finding.summaries):
            behind = dict.fromkeys(places[p.passage_id] for p in summary.points if p.passage_id in places)
            yield (
                f"Topic: {summary.name}. {summary.text} (This cannot be cited; its sources"
                f" can: {', '.join(behind) or 'see the rows'}.)"
            )


def describe_result(result: Result) -> str:
    if len(result.hops) > 1 and result.answer_type is None:  # a path: each hop holds its own edge
        return "\n".join(map(describe_hop, result.hops))
    return describe_hop(result.hops[-1], with_query=result.answer_type is not None)


def describe_hop(hop: Hop, with_query: bool = False) -> str:
    lines = [hop.description]
    if with_query:
        lines += [
            " ".join(hop.cypher.split()),
            f"Parameters: {json.dumps(hop.parameters, ensure_ascii=False)[:600]}",
        ]
    columns = [
        c
        for c in (hop.rows[0] if hop.rows else ())
        if not c.endswith("passages") and any(r[c] is not None for r in hop.rows)
    ]
    total = f"{'over ' if hop.capped else ''}{len(hop.rows)} rows"
    lines.append(
        f"{total}{f', the first {ROWS_SHOWN}' if len(hop.rows) > ROWS_SHOWN else ''}: {' | '.join(columns)}"
    )
    lines += [" | ".join(shown(row[column], 200) for column in columns) for row in hop.rows[:ROWS_SHOWN]]
    return "\n".join(lines)


def provenance(result: Result) -> Iterator[str]:
    """Ids of the passages that its rows came from, the last hop's first."""
    for hop in reversed(result.hops):
        for row in hop.rows[:ROWS_SHOWN]:
            for column, ids in row.items():
                if column.endswith("passages") and isinstance(ids, list):
                    yield from (id for id in ids[:2] if isinstance(id, str))


def finding_of(state: RetrievalState) -> Finding:
    return Finding(
        state["part"],
        tuple(state["passage_ids"]),
        state["chain"],
        tuple(state["results"]),
        state["draft"],
        state["round"],
        tuple(state["summaries"]),
        state["as_of"],
    )


class EvidenceCache:
    """Keeps the last evidence, since the nodes of one pass ask for the same."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._last: tuple[int, Evidence] | None = None

    def evidence(self, findings: Sequence[Finding]) -> Evidence:
        revision, last = self._ledger.changes.revision(), self._last
        if last is None or (last[0], last[1].findings) != (revision, tuple(findings)):
            self._last = last = revision, gather(self._ledger, findings)
        return last[1]


def gather(ledger: Ledger, findings: Sequence[Finding]) -> Evidence:
    """Each finding gets its turn, the newest first, so that no sub-question crowds out another."""
    ordered = sorted(findings, key=lambda finding: (-finding.round, finding.part.number))
    lists = [list(finding.passage_ids) for finding in ordered]
    stated = [list(dict.fromkeys(id for result in f.results for id in provenance(result))) for f in ordered]
    turns = zip_longest(*lists, *(ids[:PROVENANCE_PER_FINDING] for ids in stated))
    ids = list(dict.fromkeys(id for id in chain(*turns, *stated) if id))
    # Of a passage that only a summary leads to, just the sentence that it used is shown.
    points = [
        p for f in ordered for s in f.summaries for p in s.points if p.passage_id and p.passage_id not in ids
    ]
    narrowed = {p.passage_id or "": [q.span for q in points if q.passage_id == p.passage_id] for p in points}
    ids = [*narrowed, *ids]
    with ledger.read():
        # A fact's source may be dated after the day asked about. The rest of it is not yet so.
        day = next((finding.as_of for finding in findings if finding.as_of), None)
        later = ledger.facts.retrospective_spans(ids, day) if day else {}
        passages = ledger.passages.get([id for id in ids if later.get(id, True)])
        listings = {item.id: item for item in ledger.documents.listings({p.document_id for p in passages})}
        sources = {}
        for passage in passages:
            listing = listings[passage.document_id]
            file = listing.name if listing.name != listing.title else ""
            spans = tuple(Span(passage.document_id, *span) for span in ledger.passages.sentences(passage.id))
            spans = tuple(span for span in spans if span in narrowed.get(passage.id, spans))
            spans = tuple(span for span in spans if span in later.get(passage.id, spans))
            sources[passage.id] = Source(passage, spans, ", ".join(filter(None, (file, listing.date))))
    results = {repr(result.hops[-1]): result for finding in ordered for result in finding.results}
    shown = len(narrowed) + MOST_PASSAGES
    return Evidence(tuple(findings), sources, tuple(results.values()), shown)
