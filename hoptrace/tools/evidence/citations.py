"""Turns claims into an answer: citations, and a witness that can be run again."""

from collections.abc import Sequence
from dataclasses import dataclass

from hoptrace.domain.answers import Answer, Citation, Claim, Draft, Hop, Result
from hoptrace.domain.documents import Span
from hoptrace.domain.plans import Query
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import padded, terms
from hoptrace.tools.cypher.routes import run_query
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.gather import Evidence, Source

MARKS = {"supported": "", "disputed": " (Sources disagree.)", "unverified": " (Not from the sources.)"}
MOST_ROW_CITATIONS = 8

_SENTENCES = """\
MATCH (passage:Passage {id: $passage})-[:HAS_SENTENCE]->(s:Sentence) WHERE s.start IN $offsets
RETURN DISTINCT {}s.document_id AS document, s.start AS start, s.text AS sentence ORDER BY start"""
_TO_NAME = {True: "-[:ABOUT]->", False: "-[:HAS_SENTENCE]->(:Sentence)-[:MENTIONS]->"}


@dataclass(frozen=True)
class Prover:
    ledger: Ledger
    graph: GraphSource

    def prove(self, question: str, draft: Draft, evidence: Evidence) -> Answer:
        numbers: dict[Span, int] = {}
        lines = []
        for claim in draft.claims:
            spans = [
                span for span in claim.spans or self._row_spans(claim, evidence) if evidence.source_of(span)
            ]
            marks = "".join(
                f"[{numbers.setdefault(span, len(numbers) + 1)}]" for span in dict.fromkeys(spans)
            )
            text = (
                f"“{claim.text}”" if draft.quoted and claim.spans and "\n" not in claim.text else claim.text
            )
            text = f"{claim.lead}: {text}" if claim.lead else text
            lines.append((text + ("\n" if "\n" in text else " ") + marks).rstrip() + MARKS[claim.standing])
        results = [
            evidence.results[at] for at in dict.fromkeys(at for claim in draft.claims for at in claim.results)
        ]
        # The communities that were read are part of the way to any answer drawn from them.
        results[:0] = [
            r
            for f in evidence.findings
            if f.summaries
            for r in f.results
            if r.hops[0].parameters.get("communities")
        ]
        if any(result.hops[-1].capped for result in results if result.answer_type):
            lines.append("A query reached its row cap, so this may be incomplete.")
        lead = [draft.short] if draft.short and draft.quoted else []
        cited = [(span, source) for span in numbers if (source := evidence.source_of(span))]
        return Answer(
            "\n".join([*lead, *lines]) if draft.quoted or len(lines) > 5 else " ".join(lines),
            draft.short,
            citations=[self._citation(span, source) for span, source in cited],
            witness=[hop for result in results for hop in result.hops] + self._passage_hops(question, cited),
            question=question,
        )

    def _citation(self, span: Span, source: Source) -> Citation:
        passage = source.passage
        listing = next(iter(self.ledger.documents.listings([span.document_id])), None)
        return Citation(
            *(span.document_id, source.text_of(span), span.start, span.end, passage.page),
            source=listing.source if listing else "",
            line=self.ledger.passages.line_at(passage, span.start),
            title=listing.title if listing else "",
            name=listing.name if listing else "",
            metadata=passage.metadata,
        )

    def _row_spans(self, claim: Claim, evidence: Evidence) -> list[Span]:
        """Where rows have provenance: the sentences that state those which lead to the claim."""
        spans = [
            span for at in claim.results for span in _stating(evidence.results[at], claim.text, evidence)
        ]
        return spans[:MOST_ROW_CITATIONS]

    def _passage_hops(self, question: str, cited: Sequence[tuple[Span, Source]]) -> list[Hop]:
        """A hop for each cited passage, through the rarest name that ties it to the question or to
        an earlier one."""
        starts: dict[str, list[int]] = {}
        for span, source in cited:
            starts.setdefault(source.passage.id, []).append(span.start)
        asked = padded(question)
        # For each name: the passage that holds it, and whether as its subject.
        earlier: dict[str, tuple[str, bool]] = {}
        hops = []
        for id in starts:
            about, mentioned = next(
                map(self.ledger.names.of_passage, self.ledger.passages.numbers([id])), ([], [])
            )
            uses = self.ledger.names.uses(
                [key for key in (*about, *mentioned) if key in earlier or f" {key} " in asked], 0
            )
            key = min(uses, key=lambda key: (key not in about, uses[key].passages, -len(key)), default=None)
            parameters = {"passage": id, "offsets": sorted(starts[id])}
            query = Query(
                _SENTENCES.replace("{}", ""), parameters, "the passage that is most like the question"
            )
            if key is not None:
                link = None if f" {key} " in asked else earlier[key]
                query = _through_name(query, key, uses[key].name, key in about, link)
            hops.append(run_query(self.graph, query))
            earlier |= {key: (id, key in about) for key in (*about, *mentioned) if key not in earlier}
        return hops


def _through_name(
    plain: Query, key: str, name: str, is_subject: bool, link: tuple[str, bool] | None
) -> Query:
    lines = [f"MATCH (passage:Passage {{id: $passage}}){_TO_NAME[is_subject]}(name:Name {{id: $name}})"]
    parameters = plain.parameters | {"name": key}
    if link:
        lines.insert(0, f"MATCH (:Passage {{id: $previous}}){_TO_NAME[link[1]]}(name:Name {{id: $name}})")
        parameters["previous"] = link[0]
    lines.append(_SENTENCES.replace("{}", "name.name AS name, "))
    reached = "a passage about it" if is_subject else "a passage that mentions it"
    return Query(
        "\n".join(lines),
        parameters,
        f"{'an earlier passage' if link else 'the question'} names {name}: {reached}",
    )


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
