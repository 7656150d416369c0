"""A user's corrections to the typed graph: decisions on proposed types, and on facts and entities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from hoptrace.domain.corrections import Correction, Referent, Ruling
from hoptrace.domain.errors import UsageError
from hoptrace.domain.questions import last_day_of
from hoptrace.domain.schema import NewTypes
from hoptrace.ingest.text_file import clean
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.operations.review import column_named
from hoptrace.operations.settle import settle, settled_after
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.facts.lookup import entities_called
from hoptrace.tools.resolution.keys import name_key, name_words
from hoptrace.tools.resolution.rulings import Rulings

LONGEST_TEXT = 1000


def change_schema(
    parts: WorkspaceParts, rulings: Mapping[str, bool], new_types: NewTypes | None, dropped: Sequence[str]
) -> None:
    schemas = parts.ledger.schemas
    with settled_after(parts):
        for column in {column_named(parts.ledger, name) for name in dropped}:
            parts.ledger.columns.drop(column)
        schemas.record_user_decisions(rulings)
        if new_types:
            schemas.set_growth(replace(schemas.growth(), new_types=new_types))


def undo_merge(parts: WorkspaceParts, merge_id: str) -> None:
    with settled_after(parts):
        if not (found := parts.ledger.entities.keep_apart(merge_id)):
            raise UsageError(f"There is no merge {merge_id}.", "See `hoptrace merges`.")
        name, key = found[0]
        ruling = Ruling("split", (Referent(name, key, "?", has_namesakes=True),), undone_merge=merge_id)
        parts.ledger.corrections.add(ruling, f"a merge of {name} is undone", "")


def retract(parts: WorkspaceParts, fact_id: str, reason: str) -> Correction:
    ledger = parts.ledger
    if not (found := ledger.named_facts.get([fact_id])):
        raise UsageError(f"There is no fact {fact_id}.", "`hoptrace facts NAME` lists them.")
    fact = found[0]
    ends = tuple(_referent(ledger, id) for id in (fact.subject_id, fact.object_id) if id)
    dates = [date for _, date, _ in ledger.named_facts.statements([fact_id])[fact_id]]
    last = max(filter(None, (*dates, fact.valid_from, fact.valid_to)), default=None)
    first = fact.valid_from and min(filter(None, (*dates, fact.valid_from)))
    ruling = Ruling("retract", ends, fact.relation, None if fact.object_id else fact.object, first, last)
    with settled_after(parts):
        id = ledger.corrections.add(
            ruling, f"“{fact.subject} {fact.relation} {fact.object}” is retracted", _tidy(reason)
        )
        settle(parts)
        if ledger.named_facts.get([fact_id]):
            raise UsageError(
                "A correction added that fact, so undo it.", "`hoptrace corrections` lists them."
            )
    return _stored(ledger, id)


def add_fact(
    parts: WorkspaceParts, triple: tuple[str, str, str], start: str | None, end: str | None, reason: str
) -> Correction:
    ledger, (subject, relation, object) = parts.ledger, map(_tidy, triple)
    if not (name_words(subject) and name_words(relation) and object):
        raise UsageError("A fact needs a subject, a relation and an object.")
    if start and end and last_day_of(end) < start:
        raise UsageError(f"The fact would end in {end}, before it starts.")
    for period in filter(None, (start, end)):
        last_day_of(period)
    schema = ledger.schemas.shown()
    type = schema.find("relation", relation) or schema.find("attribute", relation)
    value = object if type and type.kind == "attribute" else None
    ends = tuple(_referent(ledger, name, may_be_new=True) for name in (subject, object)[: 1 if value else 2])
    if ends[1:] and ends[0] == ends[1]:
        raise UsageError("A fact needs two different ends.")
    ruling = Ruling("add", ends, type.name if type else relation, value, start, end)
    time = "".join(f" {word} {day}" for word, day in (("from", start), ("until", end)) if day)
    return _made(
        parts, ruling, f"“{ends[0].name} {ruling.relation} {value or ends[1].name}”{time} is added", reason
    )


def merge(parts: WorkspaceParts, first: str, second: str, reason: str) -> Correction:
    ends = tuple(_referent(parts.ledger, name) for name in (first, second))
    if ends[0] == ends[1]:
        raise UsageError(f"{first} and {second} are one entity already.")
    return _made(parts, Ruling("merge", ends), f"{ends[0].name} and {ends[1].name} are one", reason)


def split(parts: WorkspaceParts, entity: str, mention_ids: Sequence[str], reason: str) -> Correction:
    uses = parts.ledger.senses.uses_of(entities=[e.id for e in entities_called(parts.ledger, entity)])
    chosen = {use.mention.id: use for use in uses if use.mention.id in mention_ids}
    if not mention_ids or (unknown := sorted(set(mention_ids) - chosen.keys())):
        raise UsageError(
            f"{entity} has no mention {unknown[0]}." if mention_ids else "Name the mentions to split off.",
            "`hoptrace facts NAME --mentions` lists them.",
        )
    ends = tuple(
        Referent(u.mention.name, u.key, u.mention.type, id, True) for id, u in sorted(chosen.items())
    )
    places = ", ".join(sorted({PurePath(use.mention.document_id).name for use in chosen.values()}))
    return _made(parts, Ruling("split", ends), f"{ends[0].name} in {places} is another of that name", reason)


def undo(parts: WorkspaceParts, correction_id: str) -> None:
    with settled_after(parts):
        if correction_id not in parts.ledger.corrections.rulings():
            raise UsageError(f"There is no correction {correction_id}.", "`hoptrace corrections` lists them.")
        _withdraw(parts.ledger, correction_id)
        settle(parts)
        parts.ledger.triples.drop_idle_entities()


def drop_dormant(ledger: Ledger) -> None:
    """For a purge: they hold names from documents that are gone."""
    rulings = Rulings(ledger)
    for id, ruling in rulings.by_id.items():
        is_gone = (
            not ledger.entities.keep_apart(ruling.undone_merge)
            if ruling.undone_merge
            else rulings.is_dormant(ruling)
        )
        if is_gone:
            _withdraw(ledger, id)


def _withdraw(ledger: Ledger, id: str) -> None:
    ruling = ledger.corrections.rulings()[id]
    if ruling.undone_merge:
        ledger.entities.keep_apart(ruling.undone_merge, is_apart=False)
    ledger.senses.mark_stale(keys=(end.key for end in ruling.ends))
    ledger.facts.mark_stale(ledger.corrections.subjects())
    ledger.corrections.remove(id)


def _made(parts: WorkspaceParts, ruling: Ruling, summary: str, reason: str) -> Correction:
    with settled_after(parts):
        id = parts.ledger.corrections.add(ruling, summary, _tidy(reason))
        parts.ledger.senses.mark_stale(keys=(end.key for end in ruling.ends))
    return _stored(parts.ledger, id)


def _stored(ledger: Ledger, id: str) -> Correction:
    return next(own for own in ledger.corrections.all() if own.id == id)


def _referent(ledger: Ledger, name: str, may_be_new: bool = False) -> Referent:
    """`name` may be an entity's id."""
    if may_be_new and not ledger.entities.called(name, name_key(name, "")):
        return Referent(name, name_key(name, ""))
    entity, *others = entities_called(ledger, name)
    if others:
        ids = ", ".join(own.id for own in (entity, *others))
        raise UsageError(f"Several entities are called {name}. Give the id of one: {ids}.")
    uses = ledger.senses.uses_of(entities=[entity.id])
    if (use := min(uses, key=lambda u: (u.mention.name != entity.name, u.mention.id), default=None)) is None:
        return Referent(entity.name, name_key(entity.name, ""))
    has_namesakes = use.key not in ledger.entities.by_key([use.key])
    return Referent(entity.name, use.key, use.mention.type, use.mention.id, has_namesakes)


def _tidy(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"A name or a reason may have {LONGEST_TEXT:,} characters.")
    return " ".join(clean(text).split())
