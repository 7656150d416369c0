"""Turns claims into an answer: Markdown with citations, and a witness that can be run again."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from hoptrace.domain.answers import Answer, as_text
from hoptrace.domain.citations import Citation
from hoptrace.domain.documents import Span
from hoptrace.domain.drafts import CitedRows, Claim, Draft
from hoptrace.domain.errors import WorkspaceError
from hoptrace.ingest.file_states import changed_files
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.evidence.results import ROWS_SHOWN, columns_of
from hoptrace.tools.evidence.row_quotes import MOST_FACT_QUOTES, quotes_of, rows_meant
from hoptrace.tools.evidence.tables import coverage_of, tables_of
from hoptrace.tools.evidence.witness import Witness

MARKS = {
    "supported": "",
    "disputed": " (Sources disagree.)",
    "unverified": " (Unverified.)",
    "unsourced": " (Not from the sources.)",
}
KIND_MARKS = {"calculated": " (Calculated.)", "inferred": " (Inferred.)"}
MOST_ROW_CITATIONS = 12  # beside one claim; rows that are listed each have their own
RELATED = 3
REMOVED = "A document that the answer may rest on was changed or removed meanwhile. Ask again."
CHANGED = "The file of {} has changed since it was indexed, so it may no longer say this."
_Marks = Callable[[Iterable[Span]], str]
_LINE_BLOCK = re.compile(r"\s*(?:([-*+] |\d+[.)] )|(\|))")
_MARKUP = re.compile(
    r"[\\`*\[\]|<]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^(?:[#>~]|[-+](?![\d.]))|(?<=\d)[.)](?= )"
)
_BLOCK = re.compile(r"\s*(?:#{1,6} |```|~~~|> )")


@dataclass(frozen=True)
class AnswerRenderer:
    ledger: Ledger
    witness: Witness

    def render(self, draft: Draft, evidence: Evidence, notes: Sequence[str] = ()) -> Answer:
        numbers: dict[Span, int] = {}

        def marks(spans: Iterable[Span]) -> str:
            return "".join(f"[{numbers.setdefault(span, len(numbers) + 1)}]" for span in dict.fromkeys(spans))

        draft = _with_lists(draft, evidence)
        lines, closing, claimed = [], [*notes, *draft.notes], []
        listed = {cited.result for claim in draft.claims if claim.kind == "rows" for cited in claim.results}
        listed |= {key for key, result in evidence.results.items() if result.behind in listed}
        for claim in draft.claims:
            spans = list(claim.spans) or _spans_of_rows(claim, evidence, listed)
            is_traced = any(evidence.results[cited.result].is_traced for cited in claim.results)
            most = MOST_FACT_QUOTES if is_traced else MOST_ROW_CITATIONS
            if claim.spans and is_traced:
                spans = list(dict.fromkeys([*spans, *_spans_of_rows(claim, evidence, listed)]))
            if spans[most:] and (is_traced or not claim.spans):
                del spans[most:]
                closing.append(f"Only the first {most} quotes behind a result are cited.")
            claimed += spans
            if claim.text or claim.kind != "rows" or claim.standing != "supported":
                tools = dict.fromkeys(evidence.results[cited.result].source for cited in claim.results)
                text, rest = _with_marks(claim, spans, evidence, marks)
                after = marks(rest) + "".join(f" (From the tool {name}.)" for name in tools if name)
                shown = (
                    _as_quote(claim, draft.marked, evidence) if draft.quoted else replace(claim, text=text)
                )
                lines.append(_marked(shown, after))
            if claim.kind == "rows":
                lines += _listed(claim, evidence, marks)
        coverage, remarks = coverage_of(draft, evidence)
        results = [evidence.results[cited.result] for claim in draft.claims for cited in claim.results]
        if any(result.hops[-1].capped for result in results if result.answer_type):
            closing.append("A query reached its row cap or size cap, so this may be incomplete.")
        closing = list(
            dict.fromkeys(filter(None, [*closing, *(result.caution for result in results), *remarks]))
        )
        body = "\n".join(lines) if draft.quoted else _markdown(lines)
        if len(citations := self._cited(numbers, evidence)) < len(numbers):
            raise WorkspaceError(REMOVED, public=REMOVED)
        changed = changed_files(self.ledger, {citation.source for citation in citations})
        closing += [
            CHANGED.format(name) for name in dict.fromkeys(c.name for c in citations if c.source in changed)
        ]
        return Answer(
            "\n\n".join([body, *closing]),
            draft.short,
            citations=[_with_likely_words(citation, draft.marked) for citation in citations],
            witness=self.witness.hops(draft, claimed, evidence),
            related=self._cited(draft.related, evidence),
            coverage=coverage,
            quoted=draft.quoted,
            notes=closing,
            tables=tables_of(draft, evidence, self.ledger),
        )

    def related(self, draft: Draft, evidence: Evidence) -> list[Citation]:
        """Those that the draft names, else the nearest passages of the last search, whole."""
        if draft.related:
            return self._cited(draft.related, evidence)
        found = dict.fromkeys(
            s for f in reversed(evidence.findings) if f.round for s in evidence.sources_of(f)
        )
        return [
            self.citation(Span(s.passage.document_id, s.sentences[0].start, s.sentences[-1].end), s)
            for s in [source for source in found if source.sentences][:RELATED]
        ]

    def _cited(self, spans: Iterable[Span], evidence: Evidence) -> list[Citation]:
        return [self.citation(span, source) for span in spans if (source := evidence.source_of(span))]

    def citation(self, span: Span, source: Source) -> Citation:
        passage = source.passage
        span = replace(span, end=min(span.end, passage.end))  # a stored cell may be older than the passages
        listing = next(iter(self.ledger.documents.listings([span.document_id])), None)
        return Citation(
            *(span.document_id, source.text_of(span), span.start, span.end, passage.page),
            source=listing.source if listing else "",
            line=self.ledger.passages.line_at(passage, span.start),
            title=listing.title if listing else "",
            name=source.name,
            metadata=passage.metadata,
            heading=passage.heading,
            date=source.date,
            printed_page=self.ledger.outlines.printed_page(span.document_id, passage.page),
        )


def _with_likely_words(citation: Citation, marked: Span | None) -> Citation:
    if not (marked and _holds(Span(citation.document_id, citation.start, citation.end), marked)):
        return citation
    return replace(citation, marked=[marked.start - citation.start, marked.end - citation.start])


def _holds(span: Span, inner: Span) -> bool:
    return span.document_id == inner.document_id and span.start <= inner.start and inner.end <= span.end


def _with_marks(
    claim: Claim, spans: Sequence[Span], evidence: Evidence, marks: _Marks
) -> tuple[str, list[Span]]:
    """Its text, with each citation after the words that it supports; and those that support all of it."""
    parts = [
        (p.end, [*p.spans, *_spans_of_rows(replace(claim, results=p.results), evidence, set())])
        for p in claim.parts
    ]
    if not (parts or claim.spans):
        parts = list(_rows_named(claim, evidence))
    text, start, left = "", 0, dict.fromkeys(spans)
    for end, own in sorted(parts, key=lambda part: part[0]):
        if (kept := [span for span in own if span in spans]) and end < len(claim.text):
            text, start = f"{text}{claim.text[start:end]} {marks(kept)}", end
            left = {span: None for span in left if span not in kept}
    return text + claim.text[start:], list(left)


def _rows_named(claim: Claim, evidence: Evidence) -> Iterator[tuple[int, list[Span]]]:
    """Where a claim names several rows of a query, each name is followed by its own quotes."""
    found = []
    for cited in claim.results if claim.kind != "rows" else ():
        result = evidence.results[cited.result]
        rows = result.rows
        for at in (cited.rows or range(len(rows)))[:ROWS_SHOWN]:
            name = as_text(rows[at].get(result.answer_column or "target", next(iter(rows[at].values()))))
            if named := re.search(rf"(?<!\w){re.escape(name)}(?!\w)\**", claim.text):
                found.append((named.end(), quotes_of(result, [at], evidence, MOST_ROW_CITATIONS)))
    return iter(found if len({end for end, _ in found}) > 1 else ())


def _as_quote(claim: Claim, marked: Span | None, evidence: Evidence) -> Claim:
    """With what it takes to understand it: its document's name and date, and the heading above it."""
    if not claim.spans or (source := evidence.source_of(claim.spans[0])) is None:
        return claim
    heading = " ".join(source.passage.heading.rpartition(" > ")[2].split())
    place = source.about + (f", {heading}" if heading not in ("", source.name) else "")
    if "```" in claim.text or "~~~" in claim.text:
        return replace(claim, text=f"{claim.text}\n— {place}")
    text, span = claim.text, claim.spans[0]
    if marked and _holds(span, marked):
        start, end = marked.start - span.start, marked.end - span.start
        text = text if text[:start].endswith("**") else f"{text[:start]}**{text[start:end]}**{text[end:]}"
    return replace(claim, text=f"“{' '.join(text.split())}” — {place}")


def _marked(claim: Claim, marks: str) -> str:
    text = f"{claim.lead}: {claim.text}" if claim.lead else claim.text
    after = (marks + (MARKS[claim.standing] or KIND_MARKS.get(claim.kind, ""))).strip()
    if not after:
        return text
    if text.startswith("|") and text.endswith("|"):
        return f"{text[:-1].rstrip()} {after} |"
    return text + ("\n" if text.endswith(("```", "~~~")) else " ") + after


def _markdown(pieces: Sequence[str]) -> str:
    """Sentences run on; the items of a list and the rows of a table each take a line."""
    text, last = "", None
    for piece in pieces:
        first, *_, final = [*piece.split("\n"), piece.rpartition("\n")[2]]
        kind = _kind_of(first)
        text += (
            ""
            if last is None
            else "\n\n"
            if kind != last or kind == "block"
            else " "
            if kind == "prose"
            else "\n"
        ) + piece
        last = "block" if "\n" in piece and _kind_of(final) == "prose" else _kind_of(final)
    return text


def _kind_of(line: str) -> str:
    if found := _LINE_BLOCK.match(line):
        return "item" if found[1] else "row"
    return "block" if _BLOCK.match(line) else "prose"


def _spans_of_rows(claim: Claim, evidence: Evidence, listed: set[str]) -> list[Span]:
    spans = []
    for cited in claim.results:
        if cited.result not in listed or (cited.rows and claim.kind != "rows"):
            result = evidence.results[cited.result]
            spans += quotes_of(
                result, cited.rows or rows_meant(result, claim.text), evidence, MOST_ROW_CITATIONS + 1
            )
    return list(dict.fromkeys(spans))


def _listed(claim: Claim, evidence: Evidence, marks: _Marks) -> Iterator[str]:
    """Each line of the list or the table, with its quotes. No row is left out, and no cell is cut."""
    header = None
    for cited in claim.results:
        result = evidence.results[cited.result]
        columns, rows = list(claim.columns) or columns_of(result), result.rows
        if columns[1:] and columns != header:
            header = columns
            yield f"| {' | '.join(map(as_markdown, columns))} |\n|{'---|' * len(columns)}"
        for at in cited.rows or range(len(rows)):
            cells = {column: as_markdown(rows[at][column]) for column in columns} or {"": ""}
            quotes: dict[str, list[Span]] = {column: [] for column in cells}
            supported = result.span_columns[at] if result.span_columns else ()
            for span, column in zip_longest(
                quotes_of(result, [at], evidence, MOST_ROW_CITATIONS), supported[:MOST_ROW_CITATIONS]
            ):
                quotes[column if column in quotes else list(cells)[-1]].append(span)
            shown = [f"{cell} {marks(quotes[column])}".strip() for column, cell in cells.items()]
            yield f"| {' | '.join(shown)} |" if columns[1:] else f"- {shown[0]}"


def as_markdown(cell: object) -> str:
    return "" if cell is None else _MARKUP.sub(r"\\\g<0>", " ".join(as_text(cell).split()))


def _with_lists(draft: Draft, evidence: Evidence) -> Draft:
    """A count of documents comes with the list behind it, unless the answer lists them itself."""
    cited = [(claim, evidence.results[own.result]) for claim in draft.claims for own in claim.results]
    if any(claim.kind == "rows" and result.grid and not result.behind for claim, result in cited):
        return draft
    counts = {r.behind: r for _, r in cited if r.grid and len(r.rows) == 1 and r.behind in evidence.results}
    if not any(result.is_table for _, result in cited):  # it counts from a review itself
        whole = (own.result for claim in draft.claims for own in claim.results if not own.rows)
        counts = {
            key: own for key in whole if (own := evidence.results[key]).grid and own.is_computed and own.rows
        }
    lists = (
        Claim(
            f"{as_markdown(own.hops[-1].description)}:" if len(counts) > 1 else "",
            (),
            (CitedRows(key),),
            kind="rows",
        )
        for key, own in counts.items()
    )
    return replace(draft, claims=(*draft.claims, *lists))
