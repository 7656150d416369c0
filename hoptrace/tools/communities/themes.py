"""Keyword extraction: the terms that distinguish a community's passages from the corpus."""

import math
import re
from collections import Counter

from hoptrace.domain.communities import Community
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import STOP_WORDS, stem, words
from hoptrace.tools.search.search import Search

THEMES = 5
MEMBERS_READ = 300
PASSAGES_READ = 120
TERMS_WEIGHED = 150

_EMPTY_WORDS = frozenset(
    words("said cannot many seemed possible present near heard made like well known became")
)


def themes_of(
    ledger: Ledger, search: Search, community: Community, as_of: str
) -> tuple[tuple[str, ...], list[str]]:
    """Plain words that many of its passages use, and few others do; and a passage that holds each."""
    members = ledger.communities.members(community.id, MEMBERS_READ)
    hits = Counter(place.passage for place in ledger.memberships.places(as_of, members))
    # An even sample of passages with several hits. Those with the most hits tend to be lists.
    inside = [number for number, count in hits.items() if count > 1] or list(hits)
    passages = ledger.passages.by_number(inside[:: len(inside) // PASSAGES_READ + 1])
    counts: Counter[str] = Counter()
    spelt: dict[str, Counter[str]] = {}
    holder: dict[str, str] = {}
    for passage in sorted(passages.values(), key=lambda passage: passage.id):
        plain = {
            word
            for word in re.findall(r"(?<![\w/.'’-])[a-z]{4,}\b", passage.text)
            if word not in STOP_WORDS and word not in _EMPTY_WORDS
        }
        counts.update({stem(word) for word in plain})
        for word in sorted(plain):
            spelt.setdefault(stem(word), Counter())[word] += 1
            holder.setdefault(word, passage.id)
    repeated = [term for term, count in counts.items() if count > 2]
    common = sorted(repeated, key=lambda t: (-counts[t], t))[:TERMS_WEIGHED]
    rarity = search.lexicon.rarity(common)
    # Pointwise KL divergence: the term's share here, times the log ratio to its share in the corpus.
    lift = {t: (share := counts[t] / len(passages)) * (math.log(share) + rarity[t] - 0.5) for t in common}
    themes = [
        spelt[t].most_common(1)[0][0] for t in sorted(common, key=lambda t: -lift[t])[:THEMES] if lift[t] > 0
    ]
    return tuple(themes), [holder[word] for word in themes]
