"""Turns claims into an answer: Markdown with citations, and a witness that can be run again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hoptrace.domain.answers import Answer, Citation, Claim, Draft, Result
from hoptrace.domain.documents import Span
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import padded, terms
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.evidence.gather import row_spans
from hoptrace.tools.evidence.witness import Witness

MARKS = {
    "supported": "",
    "disputed": " (Sources disagree.)",
    "unverified": " (Unverified.)",
    "unsourced": " (Not from the sources.)",
}
KIND_MARKS = {"calculated": " (Calculated.)", "inferred": " (Inferred.)"}
MOST_ROW_CITATIONS = 8
RELATED = 3
_LINE_BLOCK = re.compile(r"\s*(?:([-*+] |\d+[.)] )|(\|))")
_BLOCK = re.compile(r"\s*(?:#{1,6} |```|~~~|> )")


@dataclass(frozen=True)
class Prover:
    ledger: Ledger
    witness: Witness

    def prove(self, draft: Draft, evidence: Evidence, notes: Sequence[str] = ()) -> Answer:
        numbers: dict[Span, int] = {}
        lines = []
        for claim in draft.claims:
            spans = [
                span for span in claim.spans or _spans_of_rows(claim, evidence) if evidence.source_of(span)
            ]
            marks = "".join(
                f"[{numbers.setdefault(span, len(numbers) + 1)}]" for span in dict.fromkeys(spans)
            )
            lines.append(_marked(_as_quote(claim, evidence) if draft.quoted else claim, marks))
        results = [evidence.results[at] for claim in draft.claims for at in claim.results]
        sweeps = [f.sweep for f in sorted(evidence.findings, key=lambda f: f.round) if f.sweep]
        sweep = next(filter(None, map(evidence.sweep_of, results)), sweeps[-1] if sweeps else None)
        closing = [*notes, *draft.notes, *([f"Documents: {sweep.coverage}"] if sweep else [])]
        if any(result.hops[-1].capped for result in results if result.answer_type):
            closing.append("A query reached its row cap or size cap, so this may be incomplete.")
        body = (
            "\n".join([*([draft.short] if draft.short else []), *lines]) if draft.quoted else _markdown(lines)
        )
        return Answer(
            "\n\n".join([body, *closing]),
            draft.short,
            citations=self._cited(numbers, evidence),
            witness=self.witness.hops(draft, list(numbers), evidence),
            related=self._cited(draft.related, evidence),
            coverage=sweep.coverage if sweep else None,
            quoted=draft.quoted,
            notes=closing,
        )

    def related(self, draft: Draft, evidence: Evidence) -> list[Citation]:
        """Those that the draft names, else the nearest passages, whole."""
        if draft.related:
            return self._cited(draft.related, evidence)
        near = [source for source in evidence.sources.values() if source.sentences][:RELATED]
        return [
            self.citation(Span(s.passage.document_id, s.sentences[0].start, s.sentences[-1].end), s)
            for s in near
        ]

    def _cited(self, spans: Iterable[Span], evidence: Evidence) -> list[Citation]:
        return [self.citation(span, source) for span in spans if (source := evidence.source_of(span))]

    def citation(self, span: Span, source: Source) -> Citation:
        passage = source.passage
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
        )


def _as_quote(claim: Claim, evidence: Evidence) -> Claim:
    """With what it takes to understand it: its document's name and date, and the heading above it."""
    if not claim.spans or (source := evidence.source_of(claim.spans[0])) is None:
        return claim
    heading = " ".join(source.passage.heading.rpartition(" > ")[2].split())
    place = source.about + (f", {heading}" if heading not in ("", source.name) else "")
    if "```" in claim.text or "~~~" in claim.text:
        return replace(claim, text=f"{claim.text}\n— {place}")
    return replace(claim, text=f"“{' '.join(claim.text.split())}” — {place}")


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


def _spans_of_rows(claim: Claim, evidence: Evidence) -> list[Span]:
    """Where rows have provenance: the sentences that state those which lead to the claim."""
    spans: list[Span] = []
    for result in (evidence.results[at] for at in claim.results):
        sweep = evidence.sweep_of(result)
        spans += [span for item in sweep.documents for span in item.spans[:1]] if sweep else []
        for row in row_spans(result):  # a query's own word for a place is not trusted
            spans += [s for source in evidence.sources.values() for s in source.sentences if s == row]
        spans += _stating(result, claim.text, evidence)
    return spans[:MOST_ROW_CITATIONS]


def _stating(result: Result, claim: str, evidence: Evidence) -> list[Span]:
    said = padded(claim)
    wanted: set[str] | None = None  # the nodes that the later hop's rows start from
    spans: list[Span] = []
    for hop in reversed(result.hops):
        rows = [row for row in hop.rows if isinstance(row.get("passages"), list)]
        named = [
            row
            for row in rows
            if (str(row.get("target")) in wanted if wanted else padded(str(row.get("target"))) in said)
        ]
        rows = named or (rows if result.answer_type else [])
        found = []
        for row in rows[:MOST_ROW_CITATIONS]:
            stated = set(
                terms(" ".join(str(cell) for name, cell in row.items() if name != "passages" and cell))
            )
            sentences = [
                (len(stated.intersection(terms(source.text_of(span)))), span)
                for source in map(evidence.sources.get, row["passages"])
                if source
                for span in source.sentences
            ]
            found += [max(sentences, key=lambda scored: scored[0])[1]] if sentences else []
        spans = found + spans
        wanted = {str(row.get("source")) for row in rows} if result.answer_type else None
    return spans
