"""Findings with their texts filled in. State holds only ids, so each node asks for this anew."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest

from hoptrace.domain.answers import Finding, Result
from hoptrace.domain.documents import Span
from hoptrace.state.ask import AskState, RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import size
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.evidence.results import ROWS_SHOWN

# Characters of search results. What was cited, read or swept is shown besides.
FIRST_PASS, LATER_PASS = 13_000, 20_000
MOST_READ = 90_000
PROVENANCE_PER_FINDING = 4


def finding_of(state: RetrievalState) -> Finding:
    return Finding(
        state["move"],
        tuple(state["passage_ids"]),
        state["chain"],
        tuple(state["results"]),
        state["draft"],
        state["round"],
        tuple(state["summaries"]),
        state["as_of"],
        tuple(state["steps"]),
        state["sweep"],
        state["note"],
        state["focus"],
    )


class EvidenceCache:
    """Keeps the last evidence, since the nodes of one pass ask for the same."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._last: tuple[object, Evidence] | None = None

    def evidence(self, state: AskState) -> Evidence:
        key, last = (
            (self._ledger.changes.revision(), list(state["findings"]), list(state["kept"])),
            self._last,
        )
        if last is None or last[0] != key:
            self._last = last = key, gather(self._ledger, state["findings"], state["kept"])
        return last[1]


def gather(ledger: Ledger, findings: Sequence[Finding], kept: Sequence[str] = ()) -> Evidence:
    """Each finding gets its turn, the newest first, so that no move crowds out another."""
    ordered = sorted(findings, key=lambda finding: (-finding.round, finding.move.number))
    read = [id for f in ordered if f.move.kind == "read" for id in f.passage_ids]
    stated = [list(dict.fromkeys(id for result in f.results for id in provenance(result))) for f in ordered]
    ranked: list[str] = []
    for round in dict.fromkeys(finding.round for finding in ordered):
        own = [(f, ids) for f, ids in zip(ordered, stated, strict=True) if f.round == round]
        lists = [f.passage_ids for f, _ in own if f.move.kind not in ("read", "sweep")]
        ranked += filter(None, chain(*zip_longest(*lists, *(ids[:PROVENANCE_PER_FINDING] for _, ids in own))))
    with ledger.read():
        pointed = _pointed_at(ledger, ordered)
        in_full = {*ranked, *read}
        ids = list(dict.fromkeys([*ranked, *read, *kept, *pointed, *chain(*stated)]))
        # A fact's source may be dated after the day asked about. The rest of it is not yet so.
        day = next((finding.as_of for finding in findings if finding.as_of), None)
        later = ledger.facts.retrospective_spans(ids, day) if day else {}
        passages = ledger.passages.get([id for id in ids if later.get(id, True)])
        documents = {passage.document_id for passage in passages}
        listings = {item.id: item for item in ledger.documents.listings(documents)}
        sources = {}
        for passage in passages:
            spans = tuple(Span(passage.document_id, *span) for span in ledger.passages.sentences(passage.id))
            if passage.id not in in_full and (wanted := pointed.get(passage.id)):
                spans = tuple(s for s in spans if any(s.start < w.end and w.start < s.end for w in wanted))
            spans = tuple(span for span in spans if span in later.get(passage.id, spans))
            listing = listings[passage.document_id]
            sources[passage.id] = Source(passage, spans, listing.name, listing.date)
        sizes = ledger.passages.counts_in(documents)
    room = LATER_PASS if ordered[1:] else FIRST_PASS
    fitting = [*_fitting(ranked, sources, room), *_fitting([*read, *pointed], sources, MOST_READ)]
    results = {repr(result.hops[-1]): result for finding in ordered for result in finding.results}
    shown = _by_document([id for id in dict.fromkeys([*kept, *fitting]) if id in sources], sources)
    return Evidence(tuple(findings), sources, tuple(results.values()), shown, sizes)


def provenance(result: Result) -> Iterator[str]:
    """Ids of the passages that its rows came from, the last hop's first."""
    for hop in reversed(result.hops):
        for row in hop.rows[:ROWS_SHOWN]:
            for column, ids in row.items():
                if column.endswith("passages") and isinstance(ids, list):
                    yield from (id for id in ids[:2] if isinstance(id, str))


def row_spans(result: Result) -> Iterator[Span]:
    """The places of the table rows that a query returned."""
    for row in result.hops[-1].rows[:ROWS_SHOWN]:
        document, start, stop = (row.get(name) for name in ("document_id", "start", "stop"))
        if isinstance(document, str) and isinstance(start, int) and isinstance(stop, int):
            yield Span(document, start, stop)


def _pointed_at(ledger: Ledger, findings: Sequence[Finding]) -> dict[str, list[Span]]:
    """By passage, the sentences that a summary, a sweep or a query's rows point at. Only they are shown."""
    spans = [point.span for f in findings for s in f.summaries for point in s.points if point.span]
    spans += [span for f in findings if f.sweep for item in f.sweep.documents for span in item.spans]
    spans += [span for f in findings for result in f.results for span in row_spans(result)]
    pointed: dict[str, list[Span]] = {}
    for span in spans:
        if id := ledger.passages.id_at(span.document_id, span.start):
            pointed.setdefault(id, []).append(span)
    return pointed


def _fitting(ids: Sequence[str], sources: Mapping[str, Source], room: int) -> Iterator[str]:
    for id in (id for id in dict.fromkeys(ids) if id in sources):
        if (room := room - sum(size(sources[id].text_of(span)) + 8 for span in sources[id].sentences)) < 0:
            return
        yield id


def _by_document(ids: Sequence[str], sources: Mapping[str, Source]) -> list[str]:
    """The documents keep their order, and each one's passages take the order of its text."""
    documents = list(dict.fromkeys(sources[id].passage.document_id for id in ids))
    return sorted(
        ids, key=lambda id: (documents.index(sources[id].passage.document_id), sources[id].passage.start)
    )
