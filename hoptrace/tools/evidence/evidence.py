"""Findings with their texts filled in. State holds only ids, so each node makes this anew."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, zip_longest

from hoptrace.domain.corrections import Correction
from hoptrace.domain.documents import Passage, Span
from hoptrace.domain.drafts import Claim
from hoptrace.domain.moves import Finding, Ids, Observation, Result
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import padded
from hoptrace.tools.evidence.results import provenance

PROVENANCE_PER_FINDING = 4  # passages behind its rows that join the ranked ones
HEADINGS_SHOWN = 2
DEEPEST = 24  # spaces of indent
_LEADERS = re.compile(r"(?:\. ?){6,}")  # the dots that lead the eye along a row


@dataclass(frozen=True)
class Source:
    passage: Passage
    sentences: tuple[Span, ...]
    name: str = ""  # of its document
    date: str | None = None
    document_size: int = 0  # in passages; 0 where only some of its sentences may be used
    columns: tuple[str, ...] = ()  # of the table whose rows it holds
    shorter: Mapping[Span, str] = field(default_factory=dict, hash=False)  # each of those rows, as bare cells
    indent: str = ""  # of its first line

    @property
    def about(self) -> str:
        return " ".join(self.name.split()) + (f" (dated {self.date})" if self.date else "")

    def text_of(self, span: Span) -> str:
        return self.passage.text[span.start - self.passage.start : span.end - self.passage.start]

    @property
    def place(self) -> str:
        """Its page, its nearest headings and its table's header, as lines for a model."""
        headings = [own for own in self.passage.heading.split(" > ") if own and own != self.name][
            -HEADINGS_SHOWN:
        ]
        page = f"page {self.passage.page}" if self.passage.page else ""
        under = " ".join(", ".join(filter(None, (page, " > ".join(headings)))).split())
        lines = [under and f"Under: {under}", any(self.columns) and f"Columns: {' | '.join(self.columns)}"]
        return "\n".join(line for line in lines if isinstance(line, str) and line)

    def shown(self, span: Span) -> str:
        """A list's item keeps its depth. Code keeps its lines, indented so that none can pass for an id."""
        text = _LEADERS.sub(" … ", self.shorter.get(span) or self.text_of(span))
        if text.startswith(("```", "~~~")):
            return text.replace("\n", "\n    ")
        before = (self.indent + self.passage.text[: span.start - self.passage.start]).rpartition("\n")[2]
        return ("" if before.strip() else " " * min(len(before.expandtabs(4)), DEEPEST)) + " ".join(
            text.split()
        )


class Evidence:
    def __init__(
        self,
        ledger: Ledger,
        findings: Sequence[Finding] = (),
        ids: Ids | None = None,
        as_of: str | None = None,
    ) -> None:
        self.findings = sorted(findings, key=lambda finding: (finding.round, finding.number))
        self.ids = ids or Ids()
        self._ledger, self._as_of = ledger, as_of
        self._loaded: dict[str, Source | None] = {}
        self._holding: dict[Span, str | None] = {}
        self._tables: dict[str, dict[str, tuple[str, ...]]] = {}  # their headers, by document and id

    @cached_property
    def results(self) -> dict[str, Result]:
        """By key."""
        return {result.key: result for finding in self.findings for result in finding.observation.results}

    @cached_property
    def corrections(self) -> list[Correction]:
        """Those whose names all stand in one passage that was found, which they may overrule."""
        standing = self._ledger.corrections.all()
        sources = chain(*map(self.sources_of, self.findings)) if standing else ()
        texts = {padded(source.passage.text) for source in sources}
        return [
            own for own in standing if any(all(padded(name) in text for name in own.names) for text in texts)
        ]

    def load(self, ids: Iterable[str]) -> list[Source]:
        """In that order, less any passage that is gone, or was not yet so on the day asked about."""
        ledger, wanted = self._ledger, list(dict.fromkeys(ids))
        if new := [id for id in wanted if id not in self._loaded]:
            self._loaded |= dict.fromkeys(new)
            with ledger.read():
                # A fact's source may be dated after the day asked about. The rest of it is not yet so.
                later = ledger.facts.retrospective_spans(new, self._as_of) if self._as_of else {}
                passages = ledger.passages.get([id for id in new if later.get(id, True)])
                documents = {passage.document_id for passage in passages}
                listings = {item.id: item for item in ledger.documents.listings(documents)}
                sizes = ledger.passages.counts_in(documents)
                texts = {id: ledger.documents.text(id) or "" for id in documents}
                for passage in passages:
                    item = listings[passage.document_id]
                    spans = [Span(item.id, *span) for span in ledger.passages.sentences(passage.id)]
                    usable = tuple(span for span in spans if span in later.get(passage.id, spans))
                    size = 0 if passage.id in later else sizes[item.id]
                    before = texts[item.id][max(0, passage.start - DEEPEST) : passage.start].rpartition("\n")[
                        2
                    ]
                    source = Source(
                        passage, usable, item.name, item.date, size, indent="" if before.strip() else before
                    )
                    self._loaded[passage.id] = self._with_table(source)
                    self._holding |= dict.fromkeys(usable, passage.id)
        return list(filter(None, map(self._loaded.get, wanted)))

    def source_of(self, span: Span) -> Source | None:
        if span not in self._holding:
            self._holding[span] = self._ledger.passages.id_at(span.document_id, span.start)
        return next(iter(self.load(filter(None, [self._holding[span]]))), None)

    def sentences_at(self, span: Span) -> list[Span]:
        """Those that hold its start or its end."""
        sources = filter(None, map(self.source_of, (span, replace(span, start=span.end - 1))))
        own = (s for source in sources for s in source.sentences if s.start < span.end and span.start < s.end)
        return list(dict.fromkeys(own))

    def ranked(self, findings: Sequence[Finding]) -> list[Source]:
        """Each finding gets its turn, so that no move crowds out another."""
        lists = [finding.observation.ranked for finding in findings]
        for results in (finding.observation.results for finding in findings):
            stating = dict.fromkeys(id for result in results for id in provenance(result))
            lists.append(tuple(stating)[:PROVENANCE_PER_FINDING])
        return self.load(filter(None, chain(*zip_longest(*lists))))

    def pointed_at(self, observation: Observation) -> Iterator[tuple[Source, list[Span]]]:
        """Its lines, and the sentences that its summaries and rows point at, passage by passage."""
        spans = [point.span for summary in observation.summaries for point in summary.points if point.span]
        spans += observation.lines
        for result in (result for result in observation.results if result.shows_quotes):
            spans += chain(*result.row_spans)
        for span in spans:
            if source := self.source_of(span):
                yield source, [s for s in source.sentences if s.start < span.end and span.start < s.end]

    def sources_of(self, finding: Finding) -> list[Source]:
        seen = finding.observation
        return [*self.ranked([finding]), *self.load(seen.passages), *(s for s, _ in self.pointed_at(seen))]

    def numbered(self) -> Ids:
        """With an id for all that has none yet. Within a document, new ids follow the order of its text."""
        checked = (result for result in self.results.values() if result.shows_rows and not result.is_computed)
        quotes = (span for result in checked for own in result.row_spans for span in own)
        sources = [*chain(*map(self.sources_of, self.findings)), *filter(None, map(self.source_of, quotes))]
        passages = [source.passage for source in sources]
        places = {id: at for at, id in enumerate(dict.fromkeys(p.document_id for p in passages))}
        passages.sort(key=lambda passage: (places[passage.document_id], passage.start))
        return self.ids.with_new("P", (passage.id for passage in passages)).with_new("Q", self.results)

    def cited_by(self, claims: Iterable[Claim]) -> list[str]:
        """The keys of the passages and results."""
        keys = []
        for claim in claims:
            keys += [source.passage.id for source in map(self.source_of, claim.spans) if source]
            keys += [cited.result for cited in claim.results]
        return list(dict.fromkeys(keys))

    def ids_of(self, claim: Claim) -> list[str]:
        ids = []
        for span in claim.spans:
            if (source := self.source_of(span)) and (id := self.ids.by_key.get(source.passage.id)):
                ids.append(f"{id}.{source.sentences.index(span) + 1}" if span in source.sentences else id)
        for cited in claim.results:
            id = self.ids.by_key[cited.result]
            ids += [f"{id}.{at + 1}" for at in cited.rows] or [id]
        return ids

    def _with_table(self, source: Source) -> Source:
        """A stored row has the header in every cell, so that it can be quoted. A prompt has it once."""
        passage = source.passage
        rows = self._ledger.tables.rows_within(Span(passage.document_id, passage.start, passage.end))
        if not rows or rows[0].table_id != rows[-1].table_id:
            return source
        if passage.document_id not in self._tables:
            tables = self._ledger.tables.of_documents([passage.document_id])
            self._tables[passage.document_id] = {table.id: table.shown_headers for table in tables}
        spans = {Span(passage.document_id, row.start, row.end): row for row in rows}
        shorter = {
            span: " | ".join(cell.replace("|", "\\|") for cell in (row.label, *row.cells[1:]))
            for span, row in spans.items()
            if span in source.sentences and "|" not in source.text_of(span)[:1]  # Markdown's is short already
        }
        columns = self._tables[passage.document_id][rows[0].table_id]
        return replace(source, columns=columns, shorter=shorter) if shorter else source
