"""Statements become facts, each with the time in which it holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from hoptrace.domain.facts import Fact
from hoptrace.domain.hashing import content_id
from hoptrace.domain.resolution import StoredStatement
from hoptrace.domain.schema import Schema
from hoptrace.text.words import fold


@dataclass
class _Term:
    """A stretch of time in which one object or value held."""

    target: str
    start: str | None
    end: str | None
    statements: list[StoredStatement] = field(default_factory=list)


def derive_facts(
    statements: Sequence[StoredStatement], schema: Schema, min_confidence: float
) -> tuple[list[Fact], dict[int, str | None]]:
    """The facts, and the fact of each statement by its number. The order of `statements` does not matter."""
    groups: dict[tuple[str, str, bool], list[StoredStatement]] = defaultdict(list)
    for s in statements:
        type = schema.find("attribute" if s.object is None else "relation", s.relation)
        fits = type and schema.allows(type, s.subject_type, s.object_type or "")
        if type and fits and s.confidence >= min_confidence and s.subject != s.object:
            groups[s.subject, type.name, type.one_at_a_time].append(s)

    facts = []
    stated: dict[int, str | None] = {statement.number: None for statement in statements}
    for (subject, relation, one_at_a_time), group in groups.items():
        for term in _terms(group, one_at_a_time):
            id = content_id(subject, relation, term.target, term.start, None if term.start else term.end)
            facts.append(_fact(id, relation, term))
            stated.update((statement.number, id) for statement in term.statements)
    return facts, stated


def _same_time(a: str | None, b: str | None) -> bool:
    """A year is the same time as any month in it."""
    return a is not None and b is not None and (a.startswith(b) or b.startswith(a))


def _before(a: str, b: str) -> bool:
    return a < b and not _same_time(a, b)


def _single_terms(statements: Iterable[StoredStatement], one_at_a_time: bool) -> Iterator[_Term]:
    for s in statements:
        # A document's date says when a present state held. It says nothing of a birthplace.
        start = s.valid_from or (s.document_date if one_at_a_time and not s.valid_to else None)
        yield _Term(s.object or " ".join(fold(s.value or "").split()), start, s.valid_to, [s])


def _terms(statements: Sequence[StoredStatement], one_at_a_time: bool) -> list[_Term]:
    singles = sorted(
        _single_terms(statements, one_at_a_time),
        key=lambda term: (
            term.start is None,
            term.start or "",
            term.end is None,
            term.end or "",
            term.target,
        ),
    )
    starts = sorted({(term.start, term.target) for term in singles if term.start}) if one_at_a_time else []
    by_target: dict[str, list[_Term]] = defaultdict(list)
    for single in singles:
        known = by_target[single.target]
        if term := _continued(single, known, starts):
            term.statements += single.statements
            term.end = max(filter(None, (term.end, single.end)), default=None)
        else:
            known.append(single)
    terms = [term for known in by_target.values() for term in known]
    if one_at_a_time:
        for term in terms:
            term.end = term.end or _successor(term, starts)
    return terms


def _continued(single: _Term, known: Sequence[_Term], starts: Sequence[tuple[str, str]]) -> _Term | None:
    """The term, among those of its target, that a statement speaks of again."""
    if not known:
        return None
    last = known[-1]
    if single.start is None:
        if single.end is None:
            return last if len(known) == 1 or not (last.start or last.end) else None
        fitting = (
            t
            for t in known
            if _same_time(t.end, single.end) or not (t.end or _before(single.end, t.start or ""))
        )
        return max(fitting, key=lambda term: (term.end is not None, term.start or ""), default=None)
    if _same_time(last.start, single.start):
        return last
    if not starts:  # with many values at a time, another start is another event
        return None
    end = last.end or _successor(last, starts)
    return None if end and _before(end, single.start) else last


def _successor(term: _Term, starts: Sequence[tuple[str, str]]) -> str | None:
    """When another value began. Two that begin together both stand."""
    later = (
        start
        for start, target in starts
        if target != term.target and term.start and _before(term.start, start)
    )
    return next(later, None)


def _fact(id: str, relation: str, term: _Term) -> Fact:
    def least(texts: Iterable[str | None]) -> str | None:
        return min(filter(None, texts), default=None)

    statements = term.statements
    return Fact(
        id,
        statements[0].subject,
        relation,
        statements[0].object,
        least(s.value for s in statements),
        max(s.confidence for s in statements),
        term.start,
        term.end,
        least(s.subject_role for s in statements),
        least(s.object_role for s in statements),
    )
