"""The hops that found an answer's evidence, each as a query that can be run again.

The ledger gives the rows of those on text, so that such an answer does not start the graph engine.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hoptrace.domain.answers import Hop
from hoptrace.domain.chains import Step
from hoptrace.domain.documents import Span
from hoptrace.domain.drafts import Draft
from hoptrace.domain.graph import Row
from hoptrace.domain.moves import Finding, Move
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.name_places import NamePlaces
from hoptrace.tools.calculate import calculation_hop
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.evidence import Evidence

_SENTENCES = """\
MATCH (passage:Passage {id: $passage})-[:HAS_SENTENCE]->(s:Sentence) WHERE s.start IN $offsets
RETURN DISTINCT {}s.document_id AS document, s.start AS start, s.text AS sentence ORDER BY start"""
_TO_NAME = {True: "-[:ABOUT]->", False: "-[:HAS_SENTENCE]->(:Sentence)-[:MENTIONS]->"}
# With the version of each text, so that a replay fails once what was read has changed.
_DOCUMENTS = """\
MATCH (d:Document) WHERE d.id IN $documents
RETURN d.id AS document, d.version AS version ORDER BY document"""


def documents_hop(ledger: Ledger, ids: Sequence[str], description: str, move: str) -> Hop:
    rows: list[Row] = [{"document": id, "version": version} for id, version in ledger.documents.versions(ids)]
    return Hop(description, _DOCUMENTS, {"documents": sorted(ids)}, rows, move=move)


@dataclass(frozen=True)
class Witness:
    ledger: Ledger
    graph: GraphSource

    def hops(self, draft: Draft, cited: Sequence[Span], evidence: Evidence) -> list[Hop]:
        """In the order of the moves, and then the calculations."""
        used = {cited.result for claim in draft.claims for cited in claim.results}
        starts: dict[str, list[int]] = {}
        for span in dict.fromkeys(cited):
            if source := evidence.source_of(span):
                starts.setdefault(source.passage.id, []).append(span.start)
        hops: list[Hop] = []
        for finding in evidence.findings:
            seen = finding.observation
            for result in seen.results:
                # A query that the answer does not cite was a dead end. What a tool did besides is on the way.
                is_step = finding.round and result.heading and (not result.reads or result.key in draft.shown)
                if is_step or result.key in used:
                    hops += [hop for hop in result.hops if hop not in hops]
            found = {*seen.ranked, *seen.passages, *(s.passage.id for s, _ in evidence.pointed_at(seen))}
            hops += self._passage_hops(finding, {id: starts.pop(id) for id in list(starts) if id in found})
        for id, offsets in starts.items():
            hops.append(self._plain(id, offsets, "the source of a row", "query"))
        calculations = dict.fromkeys(own for claim in draft.claims for own in claim.calculations)
        return hops + [hop for hop in map(calculation_hop, calculations) if hop not in hops]

    def has_all_rows(self, draft: Draft, evidence: Evidence) -> bool:
        """Whether the graph still gives each cited row. Another tool's are not known to stand."""
        results = (evidence.results[cited.result] for claim in draft.claims for cited in claim.results)
        for hop in (hop for result in results for hop in result.hops):
            now = self.graph.query(hop.cypher, hop.parameters).rows if hop.cypher else []
            if any(row not in now for row in hop.rows):
                return False
        return True

    def _passage_hops(self, finding: Finding, starts: dict[str, list[int]]) -> Iterator[Hop]:
        seen, move = finding.observation, finding.move
        steps = {step.passage_id: step for step in seen.steps}
        for id in sorted(starts, key=lambda id: id in steps and steps[id].source in starts):
            rank = f"ranked it {seen.ranked.index(id) + 1}" if id in seen.ranked else "led to it"
            yield self._through_name(steps.get(id, Step(id)), starts[id], move) or self._plain(
                id, starts[id], f"{move} {rank}", move.tool
            )

    def _plain(self, id: str, offsets: Sequence[int], description: str, move: str) -> Hop:
        parameters: Row = {"passage": id, "offsets": sorted(offsets)}
        return Hop(description, _SENTENCES.replace("{}", ""), parameters, self._rows(id, offsets), move=move)

    def _rows(self, id: str, offsets: Sequence[int]) -> list[Row]:
        return [
            {
                "document": own.document_id,
                "start": start,
                "sentence": own.text[start - own.start : end - own.start],
            }
            for own in self.ledger.passages.get([id])
            for start, end in self.ledger.passages.sentences(id)
            if start in offsets
        ]

    def _through_name(self, step: Step, offsets: Sequence[int], move: Move) -> Hop | None:
        """None unless the search came to the passage by a name that the graph has at both ends."""
        is_subject = self._holds(step.passage_id, step.name)
        before = self._holds(step.source, step.name) if step.source else False
        if step.name is None or is_subject is None or before is None:
            return None
        lines = [f"MATCH (passage:Passage {{id: $passage}}){_TO_NAME[is_subject]}(name:Name {{id: $name}})"]
        parameters = {"passage": step.passage_id, "offsets": sorted(offsets), "name": step.name}
        if step.source:
            lines.insert(0, f"MATCH (:Passage {{id: $previous}}){_TO_NAME[before]}(name:Name {{id: $name}})")
            parameters["previous"] = step.source
        name = NamePlaces(self.ledger.database).spellings([step.name]).get(step.name)
        if name is None or not (
            rows := [{"name": name, **row} for row in self._rows(step.passage_id, offsets)]
        ):
            return None
        reached = "a passage about it" if is_subject else "a passage that mentions it"
        led = f"{move} found a passage that names" if step.source else f"{move} names"
        cypher = "\n".join([*lines, _SENTENCES.replace("{}", "name.name AS name, ")])
        return Hop(f"{led} {name}: {reached}", cypher, parameters, rows, move=move.tool)

    def _holds(self, passage_id: str, key: str | None) -> bool | None:
        """True if the passage is about the name, False if it mentions it, and None if neither."""
        for number in self.ledger.passages.numbers([passage_id]):
            about, mentioned = self.ledger.names.of_passage(number)
            return True if key in about else False if key in mentioned else None
        return None
