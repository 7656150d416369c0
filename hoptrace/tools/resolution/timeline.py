"""Merges statements into facts, each with its validity interval."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from hoptrace.domain.facts import Fact
from hoptrace.domain.hashing import content_id
from hoptrace.domain.resolution import StoredStatement
from hoptrace.domain.schema import Schema
from hoptrace.text.words import fold


@dataclass
class _Interval:
    """An interval in which one object or value held."""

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
        if (s.number < 0 or (fits and s.confidence >= min_confidence)) and s.subject != s.object:
            groups[s.subject, type.name if type else s.relation, bool(type and type.one_at_a_time)].append(s)

    facts = []
    stated: dict[int, str | None] = {statement.number: None for statement in statements}
    for (subject, relation, one_at_a_time), group in groups.items():
        for interval in _intervals(group, one_at_a_time):
            id = content_id(
                subject, relation, interval.target, interval.start, None if interval.start else interval.end
            )
            facts.append(_fact(id, relation, interval, schema))
            stated.update((statement.number, id) for statement in interval.statements)
    return facts, stated


def _same_time(a: str | None, b: str | None) -> bool:
    """A year is the same time as any month in it."""
    return a is not None and b is not None and (a.startswith(b) or b.startswith(a))


def _before(a: str, b: str) -> bool:
    return a < b and not _same_time(a, b)


def target_of(entity: str | None, value: str | None) -> str:
    return entity or " ".join(fold(value or "").split())


def _single_intervals(statements: Iterable[StoredStatement], one_at_a_time: bool) -> Iterator[_Interval]:
    for s in statements:
        # A document's date says when a present state held. It says nothing of a birthplace.
        start = s.valid_from or (s.document_date if one_at_a_time and not s.valid_to else None)
        yield _Interval(target_of(s.object, s.value), start, s.valid_to, [s])


def _intervals(statements: Sequence[StoredStatement], one_at_a_time: bool) -> list[_Interval]:
    singles = sorted(
        _single_intervals(statements, one_at_a_time),
        key=lambda interval: (
            interval.start is None,
            interval.start or "",
            interval.end is None,
            interval.end or "",
            interval.target,
        ),
    )
    starts = (
        sorted({(interval.start, interval.target) for interval in singles if interval.start})
        if one_at_a_time
        else []
    )
    by_target: dict[str, list[_Interval]] = defaultdict(list)
    for single in singles:
        known = by_target[single.target]
        if interval := _continued(single, known, starts):
            interval.statements += single.statements
            interval.end = max(filter(None, (interval.end, single.end)), default=None)
        else:
            known.append(single)
    intervals = [interval for known in by_target.values() for interval in known]
    if one_at_a_time:
        for interval in intervals:
            interval.end = interval.end or _successor(interval, starts)
    return intervals


def _continued(
    single: _Interval, known: Sequence[_Interval], starts: Sequence[tuple[str, str]]
) -> _Interval | None:
    """The known interval of the same target that a statement restates, if any."""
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
        return max(
            fitting, key=lambda interval: (interval.end is not None, interval.start or ""), default=None
        )
    if _same_time(last.start, single.start):
        return last
    if not starts:  # with many values at a time, another start is another event
        return None
    end = last.end or _successor(last, starts)
    return None if end and _before(end, single.start) else last


def _successor(interval: _Interval, starts: Sequence[tuple[str, str]]) -> str | None:
    """When the next different value began. Values that begin together do not end each other."""
    later = (
        start
        for start, target in starts
        if target != interval.target and interval.start and _before(interval.start, start)
    )
    return next(later, None)


def _fact(id: str, relation: str, interval: _Interval, schema: Schema) -> Fact:
    def least(texts: Iterable[str | None]) -> str | None:
        return min(filter(None, texts), default=None)

    statements = interval.statements
    return Fact(
        id,
        statements[0].subject,
        relation,
        statements[0].object,
        least(s.value for s in statements),
        max(s.confidence for s in statements),
        interval.start,
        interval.end,
        least(s.subject_role for s in statements),
        least(s.object_role for s in statements),
        all(_is_outside(s, schema) for s in statements),
    )


def _is_outside(s: StoredStatement, schema: Schema) -> bool:
    ends = (schema.find("entity", end or "") for end in (s.subject_type, s.object_type))
    types = (schema.find("attribute" if s.object is None else "relation", s.relation), *ends)
    return any(type and type.is_held for type in types)
