"""Updates the knowledge tree: incrementally after small changes, by a full rebuild after large ones."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from hoptrace.domain.hashing import content_id
from hoptrace.models.embedder import Embedder, Vectors
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.communities import CommunityRow
from hoptrace.text.words import STOP_WORDS, terms, words

Method = Literal["leiden", "dual"]

KEYWORDS = 5
KEYWORD_CANDIDATES = 60
# Leiden needs vectors only to group its top levels, so a sample of triples is enough.
TRIPLES_EMBEDDED_FOR_LEIDEN = 3000
MAX_VOTING_PASSAGES = 20
# Nationality adjectives are high-degree nodes, but uninformative as keywords.
NATIONALITY = re.compile(
    r"(?:(?:North|South) )?(?:\w+(?:ican|[^l]ian|alian|ean|ese|[lnt]ish)|French|German|Dutch|Greek)s?"
)


@dataclass(frozen=True)
class CommunityUpdater:
    ledger: Ledger
    embedder: Embedder
    method: Method | None  # None keeps the workspace's own
    rebuild_share: float

    def update(self, anew: bool = False) -> None:
        ledger = self.ledger
        if ledger.passages.await_vectors():  # the run that embeds them finds the tree anew
            with ledger.write():
                ledger.communities.replace_tree("", [])
                ledger.communities.drop_past_trees()
            return
        basis, root = ledger.memberships.basis(), ledger.communities.root()
        built_as = f"{basis} {self._method()} {self.embedder.name}"
        arrived, left = ledger.memberships.added_and_removed()
        changed = int(ledger.recall("tree changes") or 0) + len(arrived) + len(left)
        if (
            anew
            or root is None
            or ledger.recall("tree") != built_as
            or changed > self.rebuild_share * root.size
        ):
            if root or arrived:
                self._build("", {"tree": built_as, "tree method": self._method(), "tree changes": "0"})
            return
        with ledger.write():
            touched = set(ledger.communities.leaves_of(left).values()) | set(
                ledger.memberships.with_outdated_keywords()
            )
            ledger.communities.drop_members(left)
            touched |= self._assign_new_members(arrived)
            if touched:
                remaining = ledger.communities.touch(touched, time.time())
                ledger.communities.set_keywords("", {id: self._kept_keywords(id) for id in remaining})
                ledger.remember("tree changes", str(changed))
            ledger.communities.drop_past_trees()

    def ensure(self, as_of: str) -> None:
        """Builds the tree for that date, unless it is cached. Any change to the workspace drops it."""
        if as_of and self.ledger.communities.root(as_of) is None and not self.ledger.passages.await_vectors():
            self._build(as_of, {})

    def _method(self) -> str:
        return self.method or self.ledger.recall("tree method") or "leiden"

    def _build(self, as_of: str, remembered: dict[str, str]) -> None:
        # SciPy takes a third of a second to import, and most runs need none of it.
        from hoptrace.tools.communities.dual_perception import dual_perception
        from hoptrace.tools.communities.leiden import hierarchical_leiden
        from hoptrace.tools.communities.member_graph import member_graph
        from hoptrace.tools.communities.quality import health

        is_dual = self._method() == "dual"
        members = member_graph(
            self.ledger, self.embedder, as_of, None if is_dual else TRIPLES_EMBEDDED_FOR_LEIDEN
        )
        tree = (dual_perception if is_dual else hierarchical_leiden)(members.graph)
        ids = [
            content_id(as_of, c.depth, *sorted(members.ids[m] for m in c.members))[:10]
            for c in tree.communities
        ]
        rows = [
            CommunityRow(
                ids[c.id], None if c.parent is None else ids[c.parent], c.depth, len(c.members), c.vector
            )
            for c in tree.communities
        ]
        degrees = members.graph.degrees
        keywords = {
            ids[c.id]: self._keywords(
                (members.ids[m], members.names[m]) for m in c.members[:KEYWORD_CANDIDATES]
            )
            for c in tree.communities
        }
        with self.ledger.write():
            if not as_of:
                self.ledger.communities.drop_past_trees()
                remembered |= {
                    f"tree {name}": str(value) for name, value in health(members.graph, tree).items()
                }
            self.ledger.communities.replace_tree(as_of, rows)
            self.ledger.communities.add_members(
                as_of,
                (
                    (members.ids[m], ids[leaf.id], float(degrees[m]))
                    for leaf in tree.leaves
                    for m in leaf.members
                ),
            )
            self.ledger.communities.set_keywords(as_of, keywords)
            for key, value in remembered.items():
                self.ledger.remember(key, value)

    def _assign_new_members(self, arrived: Sequence[str]) -> set[str]:
        """Assigns each new member to its neighbours' majority leaf, else to the most similar leaf."""
        memberships, communities = self.ledger.memberships, self.ledger.communities
        passages, neighbours = defaultdict(list), defaultdict(list)
        for place in memberships.places(members=arrived) if arrived else ():
            passages[place.member].append(place.passage)
        for tie in memberships.ties(members=arrived) if arrived else ():
            neighbours[tie.subject].append(tie.object)
            neighbours[tie.object or ""].append(tie.subject)
        names, joined = memberships.names(arrived), set()
        for member in sorted(arrived):
            own = passages[member][:MAX_VOTING_PASSAGES]
            near = neighbours[member] or [place.member for place in memberships.places(passages=own)]
            votes = Counter(sorted(communities.leaves_of(filter(None, near)).values()))
            if votes:
                leaf = votes.most_common(1)[0][0]
            else:
                vectors = self.ledger.words.indexed(own).vectors
                leaf = self._nearest_leaf(
                    vectors.mean(axis=0) if own else self.embedder.embed_query(names[member])
                )
            communities.add_members("", [(member, leaf, float(len(neighbours[member]) or len(own)))])
            joined.add(leaf)
        return joined

    def _nearest_leaf(self, vector: Vectors) -> str:
        root = self.ledger.communities.root()
        assert root is not None
        at = root.id
        while children := [child.id for child in self.ledger.communities.children(at)]:
            at = children[int((self.ledger.communities.vectors(children) @ vector).argmax())]
        return at

    def _kept_keywords(self, id: str) -> list[tuple[str, str]]:
        communities = self.ledger.communities
        wanted = list(
            dict.fromkeys([*communities.keyword_members(id), *communities.members(id, KEYWORD_CANDIDATES)])
        )
        names = self.ledger.memberships.names(wanted)
        return self._keywords((member, names[member]) for member in wanted if member in names)

    def _keywords(self, candidates: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """The top five that look like names, and whose words are no subset or superset of a better one's."""
        ranked, chosen, seen = list(candidates), [], list[set[str]]()
        for member, name in ranked:
            own = set(words(name)) - STOP_WORDS
            repeats = any(own <= other or other <= own for other in seen)
            if not repeats and self._reads_as_name(member, name, own):
                chosen.append((member, name))
                seen.append(own)
                if len(chosen) == KEYWORDS:
                    break
        return chosen or ranked[:1]

    def _reads_as_name(self, member: str, name: str, own: set[str]) -> bool:
        has_a_word = any(len(word) > 2 or not word.isascii() for word in own if not word.isdigit())
        if len(name) > 60 or not has_a_word or NATIONALITY.fullmatch(name):
            return False
        mentions = self.ledger.names.mention_count(member)
        if mentions is None:  # an entity
            return True
        # Rejects a name that occurs only in headings, and a common word that is seldom capitalised.
        stems = terms(name)
        return mentions > 0 and (len(stems) != 1 or 2 * mentions >= self.ledger.words.count(stems[0]))
