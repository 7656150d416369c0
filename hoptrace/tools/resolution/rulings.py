"""What the standing corrections come to, among the entities as they now are."""

from collections.abc import Sequence, Set
from functools import cached_property
from itertools import pairwise

from hoptrace.domain.corrections import CorrectionKind, Referent, Ruling
from hoptrace.domain.resolution import Pair, StoredStatement
from hoptrace.domain.schema import Schema
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.senses import Use
from hoptrace.stores.ledger.triples import named_id
from hoptrace.tools.resolution.timeline import target_of


class Rulings:
    """It reads the ledger once, so make another after senses or entities have changed."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self.by_id = ledger, ledger.corrections.rulings()
        self.keys = {end.key for ruling in self.by_id.values() for end in ruling.ends}
        self._uses: dict[str, list[Use]] = {key: [] for key in self.keys}
        for use in ledger.senses.uses_of(self.keys) if self.keys else ():
            self._uses[use.key].append(use)

    def splits(self) -> dict[str, str]:
        """The correction that sets a mention apart, by the mention's stored id."""
        return {
            use.stored_id: id
            for id, ruling in self._of_kind("split")
            for end in ruling.ends
            for use in self._uses[end.key]
            if use.mention.id == end.mention
        }

    def joins(self) -> list[Pair]:
        """The senses that a merge makes one, and those of the mentions that were split off together."""
        pairs = []
        for _, ruling in (*self._of_kind("merge"), *self._of_kind("split")):
            senses = sorted({use.sense for use in map(self._use_of, ruling.ends) if use and use.sense})
            pairs += [Pair(first, second, ruling.kind, True) for first, second in pairwise(senses)]
        return pairs

    def is_dormant(self, ruling: Ruling) -> bool:
        """Whether an entity that it speaks of has left with its documents."""
        return any(end.type and not self._use_of(end) for end in ruling.ends)

    def entity_of(self, referent: Referent) -> tuple[str, str] | None:
        """Its id, and its name if nothing was extracted of it."""
        if referent.type:
            use = self._use_of(referent)
            return (use.mention.entity, "") if use and use.mention.entity else None
        return self.entity_named(referent.name, referent.key, self._ledger.entities.by_key([referent.key]))

    def entity_named(self, name: str, key: str, extracted: dict[str, str]) -> tuple[str, str]:
        """For a name that was imported or added. `extracted` has the entity of a key that only one has."""
        if key in extracted:
            return extracted[key], ""
        group = self._merged_with(key) if key in self.keys else []
        for end in group:
            if (use := self._use_of(end)) and use.mention.entity:
                return use.mention.entity, ""
        name = min((end.name for end in group if not end.type), default=name)
        return named_id(name), name

    def mark_subjects(self) -> None:
        """Has the facts derived again that a correction changes now, or last changed."""
        ledger = self._ledger
        found = {id: self.entity_of(own.ends[0]) for id, own in self.by_id.items() if own.relation}
        subjects = {id: entity and entity[0] for id, entity in found.items()}
        ledger.facts.mark_stale([*ledger.corrections.subjects(), *filter(None, subjects.values())])
        ledger.corrections.set_subjects(subjects)

    def applied(
        self, statements: Sequence[StoredStatement], subjects: Set[str], schema: Schema
    ) -> list[StoredStatement]:
        """The statements about `subjects`, less the retracted ones and with the added ones."""
        kept = [
            s
            for s in statements
            if not self.retracts(
                s.subject,
                s.relation,
                s.object,
                s.value,
                schema,
                s.valid_from or s.valid_to or s.document_date,
            )
        ]
        for number, (_, ruling) in enumerate(self._of_kind("add"), 1):
            ends = list(filter(None, map(self.entity_of, ruling.ends)))
            if len(ends) == len(ruling.ends) and ends[0][0] in subjects:
                self._ledger.triples.add_entities({id: name for id, name in ends if name})
                object = ends[1][0] if ends[1:] else None
                kept.append(
                    StoredStatement(
                        *(-number, ends[0][0], "", ruling.relation, object, "", ruling.value, 1.0),
                        *(ruling.start, ruling.end, None, None, None),
                    )
                )
        return kept

    def retracts(
        self,
        subject: str,
        relation: str,
        object: str | None,
        value: str | None,
        schema: Schema,
        time: str | None,
    ) -> bool:
        """A statement from after all those that a user saw is new, and may be true."""

        def named(relation: str) -> str:
            type = schema.find("relation" if object else "attribute", relation)
            return type.name if type else relation

        return any(
            (target, named(own.relation)) == (target_of(object, value), named(relation))
            and (not time or (own.start or "") <= time <= (own.end or time))
            for target, own in self._retractions.get(subject, ())
        )

    @cached_property
    def _retractions(self) -> dict[str, list[tuple[str, Ruling]]]:
        """By subject, each with its object or value."""
        found: dict[str, list[tuple[str, Ruling]]] = {}
        for _, ruling in self._of_kind("retract"):
            ends = [entity[0] for entity in map(self.entity_of, ruling.ends) if entity]
            if len(ends) == len(ruling.ends):
                found.setdefault(ends[0], []).append((target_of("".join(ends[1:]), ruling.value), ruling))
        return found

    def _use_of(self, referent: Referent) -> Use | None:
        """Its own mention, or where that is gone, one of the only sense that has its name and type."""
        uses = [use for use in self._uses.get(referent.key, ()) if use.sense]
        if own := next((use for use in uses if use.mention.id == referent.mention), None):
            return own
        alike = [use for use in uses if referent.type in ("", use.mention.type)]
        return alike[0] if len({use.sense for use in alike}) == 1 and not referent.has_namesakes else None

    def _merged_with(self, key: str) -> list[Referent]:
        keys, group = {key}, list[Referent]()
        merges = [ruling.ends for _, ruling in self._of_kind("merge")]
        while joining := [ends for ends in merges if any(not e.type and e.key in keys for e in ends)]:
            merges = [ends for ends in merges if ends not in joining]
            group += [end for ends in joining for end in ends]
            keys |= {end.key for end in group if not end.type}
        return group

    def _of_kind(self, kind: CorrectionKind) -> list[tuple[str, Ruling]]:
        return [(id, ruling) for id, ruling in self.by_id.items() if ruling.kind == kind]
