"""Groups mentions by name and type into senses. Conflicting attributes disambiguate namesakes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from hoptrace.domain.hashing import content_id
from hoptrace.domain.resolution import UNTOLD, Marks, Sense, StoredMention, which_of
from hoptrace.domain.schema import Schema
from hoptrace.tools.resolution.keys import is_local, name_key

MAX_ALIASES = 20
MOST_USES = 50


def conflict(first: Marks, second: Marks) -> bool:
    values = dict(first)
    return any(values.get(name, value) != value for name, value in second)


def group_mentions(
    mentions: Sequence[StoredMention], schema: Schema, splits: Mapping[str, str]
) -> tuple[list[Sense], dict[str, str | None]]:
    """The senses, and each moved mention's new sense (None while its type is not in the schema).

    `splits` has the correction that set a mention apart, by the mention's id.
    """
    namesakes: dict[tuple[str, str, str], list[StoredMention]] = defaultdict(list)
    placed: dict[str, str] = {}
    for mention in mentions:
        if type := schema.find("entity", mention.type):
            apart = splits.get(mention.id, mention.spelling if mention.kept_apart else "")
            namesakes[mention.key, type.name, apart].append(mention)
    senses = []
    for (key, type_name, apart), group in namesakes.items():
        is_shared = not apart and any(which_of(mention.marks) for mention in group)
        for marks, members in _one_by_one(group) if is_shared else _disambiguate(group):
            id = content_id(key, type_name, apart, marks)
            sense = _sense(id, key, type_name, members, bool(apart))
            is_untold = is_shared and not which_of(sense.marks)
            senses.append(replace(sense, marks=(*sense.marks, UNTOLD)) if is_untold else sense)
            placed.update((member.id, id) for member in members)
    return senses, {m.id: placed.get(m.id) for m in mentions if placed.get(m.id) != m.sense}


def _one_by_one(group: list[StoredMention]) -> Iterator[tuple[Marks, list[StoredMention]]]:
    """For a name that a passage gives to several, so that the deduplicator rules on each use of it.

    Other documents are taken whole, and all together where there are too many to compare.
    """
    with_namesakes = {mention.document_id for mention in group if which_of(mention.marks)}
    is_many = len(group) > MOST_USES
    uses: dict[str, list[StoredMention]] = defaultdict(list)
    for m in group:
        is_alone = which_of(m.marks) or (m.document_id in with_namesakes and not is_many)
        uses[m.id if is_alone else "" if is_many else m.document_id].append(m)
    for use, members in uses.items():
        yield from (((("use", use), *marks), own) for marks, own in _disambiguate(members))


def _disambiguate(group: list[StoredMention]) -> Iterator[tuple[Marks, list[StoredMention]]]:
    profiles: list[Marks] = []
    profile_of: dict[Marks, Marks] = {}
    stated = {pair for mention in group for pair in mention.marks}
    if len(stated) == len(dict(stated)):
        yield (), group
        return
    for marks in sorted({m.marks for m in group if m.marks}, key=lambda marks: (-len(marks), marks)):
        fitting = [profile for profile in profiles if set(marks) <= set(profile)]
        if len(fitting) != 1:
            profiles.append(marks)
        profile_of[marks] = fitting[0] if len(fitting) == 1 else marks

    # A mention with no attributes joins the namesake in its document, if there is exactly one.
    in_document: dict[str, set[Marks]] = defaultdict(set)
    for mention in group:
        if mention.marks:
            in_document[mention.document_id].add(profile_of[mention.marks])
    members: dict[Marks, list[StoredMention]] = defaultdict(list)
    for mention in group:
        nearby = in_document[mention.document_id]
        members[profile_of.get(mention.marks) or (min(nearby) if len(nearby) == 1 else ())].append(mention)
    yield from members.items()


def _by_frequency(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name.isupper(), -len(name), name))


def _sense(id: str, key: str, type: str, members: list[StoredMention], kept_apart: bool) -> Sense:
    spellings = _by_frequency(Counter(member.name for member in members))
    stated = [(alias, name_key(alias, m.document_id)) for m in members for alias in m.aliases]
    aliases = _by_frequency(Counter(alias for alias, claim in stated if not is_local(claim)))[:MAX_ALIASES]
    claims = {claim for alias, claim in stated if is_local(claim) or alias in aliases} - {key}
    return Sense(
        id,
        key,
        spellings[0],
        type,
        len(members),
        tuple(spellings[:MAX_ALIASES]),
        tuple(aliases),
        tuple(sorted({pair for member in members for pair in member.marks})),
        tuple(sorted({member.document_id for member in members})),
        tuple(sorted(claims)),
        kept_apart,
    )
