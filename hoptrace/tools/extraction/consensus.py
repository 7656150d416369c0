"""Self-consistency voting: keeps what at least two extractions of a passage agree on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hoptrace.domain.extraction import EntityMention, Extraction, Statement
from hoptrace.domain.resolution import which_of
from hoptrace.tools.resolution.keys import name_words

NO_CONSENSUS = "fact without consensus"

_EntityKey = tuple[str, str, str | None]
_Claim = tuple[_EntityKey, str, _EntityKey | str]


def _entity_key(mention: EntityMention) -> _EntityKey:
    return mention.key, mention.type, which_of(mention.marks)


def _claim(statement: Statement, mentions: Sequence[EntityMention]) -> _Claim:
    target = (
        " ".join(name_words(statement.value or ""))
        if statement.object is None
        else _entity_key(mentions[statement.object])
    )
    return _entity_key(mentions[statement.subject]), statement.relation, target


def agreed(samples: Sequence[Extraction]) -> Extraction:
    named = Counter(key for sample in samples for key in set(map(_entity_key, sample.mentions)))
    claims = [[_claim(s, sample.mentions) for s in sample.statements] for sample in samples]
    votes = Counter(claim for own in claims for claim in set(own))
    mentions = {
        _entity_key(m): m
        for sample in reversed(samples)
        for m in sample.mentions
        if named[_entity_key(m)] >= 2
    }
    place = {key: index for index, key in enumerate(mentions)}

    statements: dict[tuple[_Claim, int], Statement] = {}
    for sample, own in zip(samples, claims, strict=True):
        for statement, claim in zip(sample.statements, own, strict=True):
            if votes[claim] >= 2:
                subject, _, target = claim
                object = None if isinstance(target, str) else place[target]
                statements.setdefault(
                    (claim, statement.end), replace(statement, subject=place[subject], object=object)
                )

    used = {m.type for m in mentions.values()} | {s.relation for s in statements.values()}
    proposals = {(p.kind, p.name): p for sample in samples for p in sample.proposals if p.name in used}
    dropped = sum((Counter(sample.dropped) for sample in samples), Counter[str]())
    dropped += Counter({NO_CONSENSUS: sum(count < 2 for count in votes.values())})
    return Extraction(
        samples[0].passage_id,
        tuple(mentions.values()),
        tuple(statements.values()),
        tuple(proposals.values()),
        dict(dropped),
        dropped_items=(
            *dict.fromkeys(item for sample in samples for item in sample.dropped_items),
            *(
                (f"{a[0]} {relation} {b if isinstance(b, str) else b[0]}", NO_CONSENSUS)
                for (a, relation, b), count in votes.items()
                if count < 2
            ),
        ),
    )
