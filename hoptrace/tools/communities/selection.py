"""Selects the communities relevant to a question: top-down from the root, or bottom-up from names."""

from collections.abc import Sequence

from hoptrace.domain.communities import Community
from hoptrace.models.embedder import Vectors
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import terms

FEWEST, MOST = 3, 5
CLOSE = 0.8  # of the best community's score


def top_level(ledger: Ledger, as_of: str) -> list[Community]:
    root = ledger.communities.root(as_of)
    return (ledger.communities.children(root.id) or [root]) if root else []


def top_down(ledger: Ledger, as_of: str, question: str, vector: Vectors) -> list[Community]:
    """Beam search: keeps the best few at each level, and looks only among their children."""
    asked = set(terms(question))
    level, ranked = top_level(ledger, as_of), []
    while level:
        cosines = ledger.communities.vectors([community.id for community in level]) @ vector
        shared = [len(asked.intersection(terms(" ".join(community.keywords)))) for community in level]
        scores = [float(cosine) + 0.15 * min(count, 2) for cosine, count in zip(cosines, shared, strict=True)]
        ranked = sorted(zip(scores, level, strict=True), key=lambda pair: -pair[0])[:MOST]
        below = {community.id: ledger.communities.children(community.id) for _, community in ranked}
        level = (
            [c for _, community in ranked for c in below[community.id] or [community]]
            if any(below.values())
            else []
        )
    return [
        community
        for at, (score, community) in enumerate(ranked)
        if at < FEWEST or score >= CLOSE * ranked[0][0]
    ]


def bottom_up(ledger: Ledger, as_of: str, members: Sequence[str]) -> list[Community]:
    leaves = ledger.communities.leaves_of(members, as_of)
    return ledger.communities.get(list(dict.fromkeys(leaves[m] for m in members if m in leaves))[:FEWEST])
