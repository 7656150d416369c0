"""Incremental entity resolution: updates only the entities and facts that a change affects."""

from collections.abc import Mapping
from dataclasses import dataclass

from hoptrace.domain.resolution import Pair, Sense
from hoptrace.domain.schema import Schema
from hoptrace.models.embedder import Embedder
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.resolution.candidates import LARGEST_BLOCK, Candidate, pairs_of
from hoptrace.tools.resolution.clusters import as_entity, cluster
from hoptrace.tools.resolution.keys import is_local
from hoptrace.tools.resolution.meeting import place_triples
from hoptrace.tools.resolution.rulings import Rulings
from hoptrace.tools.resolution.senses import group_mentions
from hoptrace.tools.resolution.sketches import sketch
from hoptrace.tools.resolution.timeline import derive_facts

CHUNK = 20_000


@dataclass(frozen=True)
class Resolver:
    ledger: Ledger
    embedder: Embedder

    def find_pairs(self) -> None:
        """Groups mentions into senses, and records which senses are, or may be, the same."""
        senses = self.ledger.senses
        with self.ledger.write():
            schema, splits = self.ledger.schemas.shown(), Rulings(self.ledger).splits()
            while keys := senses.take_stale_keys(CHUNK):
                senses.regroup(keys, *group_mentions(senses.mentions(keys), schema, splits))
            # A new or lost pair makes its other end stale, since it can make an alias ambiguous.
            known: dict[str, Candidate] = {}
            while stale := senses.stale():
                self._pair(stale, known, schema)

    def settle(self) -> None:
        """Applies all rules, verdicts and corrections so far, in one transaction."""
        ledger, facts = self.ledger, self.ledger.facts
        with ledger.write():
            self.find_pairs()
            joins = Rulings(ledger).joins()
            ledger.senses.mark_stale(clustered=(end for pair in joins for end in (pair.first, pair.second)))
            while stale := ledger.entities.take_stale_senses(CHUNK):
                self._cluster(stale, joins)
            schema, rulings = ledger.schemas.shown(), Rulings(ledger)
            ledger.extractions.turn(ledger.schemas.reversed_relations())
            rulings.mark_subjects()
            subjects, least = facts.take_stale_subjects(), facts.filters().min_confidence
            for start in range(0, len(subjects), CHUNK):
                chunk = subjects[start : start + CHUNK]
                stated = facts.statements(chunk)
                derived, fact_of = derive_facts(rulings.applied(stated, set(chunk), schema), schema, least)
                facts.replace(chunk, derived, {own.number: fact_of.get(own.number) for own in stated})
            place_triples(ledger, rulings, schema)

    def _pair(self, stale: list[str], known: dict[str, Candidate], schema: Schema) -> None:
        senses = self.ledger.senses
        changed = senses.get(id for id in stale if id not in known)
        sketches = self._sketches(changed, schema)
        known.update((id, Candidate(sense, sketches.get(id))) for id, sense in changed.items())
        senses.set_blocks({id: known[id].blocks for id in changed})

        alive = [id for id in stale if id in known]
        blocks = senses.shared_blocks({block for id in alive for block in known[id].blocks}, LARGEST_BLOCK)
        others = senses.get(set().union(*blocks.values()) - known.keys())
        sketches = senses.sketches(others)
        known.update((id, Candidate(sense, sketches.get(id))) for id, sense in others.items())
        mates: dict[str, list[Candidate]] = {id: [] for id in alive}
        for block, ids in blocks.items():
            members = [known[id] for id in ids]
            for id in mates.keys() & ids:
                mates[id] += known[id].prefilter(block, members)
        pairs = {pair for id, near in mates.items() for pair in pairs_of(known[id], set(near) - {known[id]})}
        senses.set_pairs(stale, pairs)

    def _sketches(self, senses: Mapping[str, Sense], schema: Schema) -> dict[str, bytes]:
        """Only terms are embedded: the nearest neighbours of a proper name are other names."""
        types = {type.name for type in schema.of_kind("entity") if type.naming == "term"}
        terms = [id for id, sense in senses.items() if sense.type in types and not is_local(sense.key)]
        stored = self.ledger.senses.sketches(terms)
        missing = [id for id in terms if id not in stored]
        made = dict(zip(missing, sketch(self.embedder, [senses[id].key for id in missing]), strict=True))
        self.ledger.senses.store_sketches(made)
        return stored | made

    def _cluster(self, stale: list[str], joins: list[Pair]) -> None:
        reached: set[str] = set()
        pairs: set[Pair] = set()
        frontier = set(stale)
        while frontier:
            reached |= frontier
            pairs.update(found := self.ledger.senses.same_pairs(frontier))
            found += [pair for pair in joins if frontier & {pair.first, pair.second}]
            ends = {end for pair in found for end in (pair.first, pair.second)}
            frontier = ends.union(self.ledger.entities.co_clustered_senses(frontier)) - reached

        least = self.ledger.facts.filters().min_mentions
        senses = self.ledger.senses.get(reached)
        entities = []
        assigned: dict[str, str | None] = dict.fromkeys(senses)
        for members in cluster(senses, list(pairs), [pair for pair in joins if pair.first in senses]):
            if sum(sense.mentions for sense in members) >= least:
                entities.append(entity := as_entity(members))
                assigned.update((sense.id, entity.id) for sense in members)
        self.ledger.entities.assign(entities, assigned)
