"""Keeps the extracted items that the passage supports, and lists the dropped ones with their reasons."""

import re
from collections import Counter
from dataclasses import dataclass, field

from hoptrace.domain.extraction import EntityMention, Excerpt, Extraction, Statement
from hoptrace.domain.facts import NOW
from hoptrace.domain.hashing import content_id
from hoptrace.domain.resolution import WHICH
from hoptrace.domain.schema import Kind, Proposal, Schema, SchemaType, type_name
from hoptrace.prompts.extractor import Findings, FoundEntity, FoundFact
from hoptrace.tools.extraction.spans import Source
from hoptrace.tools.resolution.keys import acronyms, is_pronoun, name_key, name_words

MALFORMED = "malformed"
NO_SPAN = "fact with no span"
NOT_ASSERTED = "fact negated or hypothetical"
OFF_SCHEMA = "fact with wrong end types"
NOT_IN_TEXT = "entity not in the text"
PRONOUN = "pronoun"

LONGEST_NAME = 200
LONGEST_TYPE = 40
LONGEST_DESCRIPTION = 160
_BRACKETED = re.compile(r"(.+?)\s*\(([^()]+)\)")


@dataclass
class _Named:
    name: str
    type: str
    which: str = ""  # what tells it from a namesake
    aliases: list[str] = field(default_factory=list)
    marks: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [self.name, *self.aliases]


def check_findings(findings: Findings, excerpt: Excerpt, seed: Schema) -> Extraction:
    check = _Check(Source(excerpt), seed, [_tidy(entity.name) for entity in findings.entities if entity])
    for entity in findings.entities:
        if reason := check.add_entity(entity) if entity else MALFORMED:
            check.dropped.append((f"{entity.name} ({entity.type})" if entity else "an entity", reason))
    for fact in findings.facts:
        if reason := check.add_fact(fact) if fact else MALFORMED:
            check.dropped.append(
                (f"{fact.subject} {fact.relation} {fact.object}" if fact else "a fact", reason)
            )
    return Extraction(
        excerpt.passage.id,
        tuple(map(check.mention, check.entities)),
        tuple(dict.fromkeys(check.statements)),
        tuple(check.proposal(kind, name, findings) for kind, name in sorted(check.unknown_types)),
        dict(sorted(Counter(reason for _, reason in check.dropped).items())),
        dropped_items=tuple((_tidy(item)[: 3 * LONGEST_NAME], reason) for item, reason in check.dropped),
    )


def _tidy(text: str) -> str:
    return " ".join(text.replace("\x00", "").split())


class _Check:
    """Each `add` returns the reason why its item was dropped, if it was."""

    def __init__(self, source: Source, seed: Schema, names: list[str]) -> None:
        self.source, self.seed = source, seed
        self._bearers = Counter(parts[1] for parts in map(_BRACKETED.fullmatch, set(names)) if parts)
        self.entities: list[_Named] = []
        self.statements: list[Statement] = []
        self.unknown_types: set[tuple[Kind, str]] = set()
        self.dropped: list[tuple[str, str]] = []

    def add_entity(self, found: FoundEntity) -> str | None:
        name, aliases = _tidy(found.name), [_tidy(alias) for alias in found.aliases or () if alias]
        if (
            not name_words(name)
            or len(name) > LONGEST_NAME
            or not 0 < len(type_name("entity", found.type)) <= LONGEST_TYPE
        ):
            return MALFORMED
        which, parts = "", _BRACKETED.fullmatch(name)
        is_acronym = bool(parts and name_key(parts[2], "") in acronyms(name_key(parts[1], "")))
        if parts and not is_acronym and (self._bearers[parts[1]] > 1 or not self.source.holds(name)):
            name, which = parts[1], parts[2]
        if is_pronoun(name):
            return PRONOUN
        if not self.source.holds(name):
            return NOT_IN_TEXT
        if parts and is_acronym:
            name, aliases = parts[1], [*aliases, parts[2]]
        type = self._type("entity", found.type).name
        entity = next((e for e in self.entities if (e.name, e.type, e.which) == (name, type, which)), None)
        if entity is None:
            self.entities.append(entity := _Named(name, type, which))
        for alias in aliases:
            if (
                alias not in entity.names
                and len(alias) <= LONGEST_NAME
                and self.source.holds(alias)
                and not is_pronoun(alias)
            ):
                entity.aliases.append(alias)
        return None

    def add_fact(self, found: FoundFact) -> str | None:
        if not 0 < len(type_name("relation", found.relation)) <= LONGEST_TYPE:
            return MALFORMED
        sentence, sentences = found.sentence - 1, self.source.excerpt.sentences
        is_there = self.source.holds(found.subject) or any(
            e.which for e in self._entities_named(found.subject)
        )
        if not (0 <= sentence < len(sentences) and is_there):
            return NO_SPAN
        if is_pronoun(found.subject) or (is_pronoun(found.object) and self._kind(found) == "relation"):
            return PRONOUN
        kind = self._kind(found)
        known = self.seed.find(kind, found.relation) or SchemaType(kind, "")
        value = _tidy(found.object) if kind == "attribute" else None
        subject = self._end(found.subject, known.subjects)
        object = self._end(found.object, known.objects) if kind == "relation" else None
        if subject is None or subject is object:
            return MALFORMED
        if value is not None:
            opening = sentence if self.source.states_value(sentence, value) else None
        elif object is None:
            return MALFORMED if self.source.holds(found.object) else NO_SPAN
        else:
            opening = self.source.opening_sentence(sentence, subject.names, object.names)
        if opening is None:
            return NO_SPAN
        if not self.seed.allows(known, subject.type, object.type if object else ""):
            return OFF_SCHEMA
        start, end = self.source.valid_date(found.valid_from), self.source.valid_date(found.valid_to)
        ends = [*subject.names, *(object.names if object else [found.object])]
        if not known.modal and not self.source.asserts(sentence, ends, has_ended=bool(end)):
            return NOT_ASSERTED
        if start and end and NOW not in (start, end) and end < start[: len(end)]:
            start = end = None
        if value and known.identifying:
            year = re.search(r"(?<!\d)\d{4}(?!\d)", value) if known.name.endswith(("date", "year")) else None
            subject.marks.setdefault(known.name, year[0] if year else " ".join(name_words(value)))
        self.statements.append(
            Statement(
                self.entities.index(subject),
                self._type(kind, found.relation).name,
                self.entities.index(object) if object else None,
                value,
                found.confidence,
                sentences[opening][0],
                sentences[sentence][1],
                start,
                end,
                self._role(found.subject_role),
                self._role(found.object_role),
            )
        )
        return None

    def proposal(self, kind: Kind, name: str, findings: Findings) -> Proposal:
        for new in findings.new_types:
            if new and type_name(kind, new.name) == name:
                return Proposal(kind, name, _tidy(new.description)[:LONGEST_DESCRIPTION], new.confidence)
        # Models often use a new type and do not describe it. It is then as sure as the surest of its facts.
        using = (own.confidence for own in self.statements if name in self._types_in(own))
        return Proposal(kind, name, confidence=max(using, default=0.0))

    def _types_in(self, statement: Statement) -> set[str]:
        ends = (self.entities[at].type for at in (statement.subject, statement.object) if at is not None)
        return {statement.relation, *ends}

    def mention(self, entity: _Named) -> EntityMention:
        excerpt = self.source.excerpt
        type = self.seed.find("entity", entity.type)
        place, marks = self.entities.index(entity), dict(entity.marks)
        span = excerpt.sentences[self.source.first_sentence(entity.names)]
        if entity.which:  # the name's first sentence may be its namesake's
            marks[WHICH + content_id(excerpt.passage.text)] = entity.which
            span = next(((s.start, s.end) for s in self.statements if place in (s.subject, s.object)), span)
        return EntityMention(
            entity.name,
            name_key(entity.name, excerpt.passage.document_id, bool(type and type.naming == "per_document")),
            entity.type,
            *span,
            tuple(entity.aliases),
            tuple(sorted(marks.items())),
        )

    def _kind(self, found: FoundFact) -> Kind:
        if self.seed.find("relation", found.relation):
            return "relation"
        is_value = self.seed.find("attribute", found.relation) or not self._entities_named(found.object)
        return "attribute" if is_value else "relation"

    def _type(self, kind: Kind, written: str) -> SchemaType:
        if known := self.seed.find(kind, written):
            return known
        self.unknown_types.add((kind, type_name(kind, written)))
        return SchemaType(kind, type_name(kind, written))

    def _entities_named(self, name: str) -> list[_Named]:
        """The entities with this name, the closest match first."""
        key, plain = name_key(name, ""), name_key(_BRACKETED.sub(r"\1", name), "")
        exact = [e for e in self.entities if _tidy(name) == (f"{e.name} ({e.which})" if e.which else e.name)]
        loose = [e for e in self.entities if {key, plain} & {name_key(own, "") for own in e.names}]
        return exact or ([] if len({entity.which for entity in loose}) > 1 else loose)

    def _end(self, name: str, types: tuple[str, ...]) -> _Named | None:
        # An endpoint that the model did not list is added if the relation allows only one type.
        if not self._entities_named(name) and len(types) == 1:
            self.add_entity(FoundEntity(name=name, type=types[0]))
        matches = self._entities_named(name)
        return next((entity for entity in matches if entity.type in types), matches[0] if matches else None)

    def _role(self, role: str | None) -> str | None:
        return _tidy(role) if role and self.source.holds(role) else None
