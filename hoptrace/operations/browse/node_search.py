"""Finds nodes by name, and offers places to start. Nothing here loads a whole graph."""

from collections.abc import Iterator
from dataclasses import dataclass

from hoptrace.operations.browse.name_graph import NameGraph
from hoptrace.operations.browse.nodes import NAME, GraphNode, Namesakes
from hoptrace.stores.ledger import Ledger
from hoptrace.text.names import name_key
from hoptrace.tools.cypher.source import GraphSource, name_in_cypher

COMPLETIONS = 8


@dataclass(frozen=True)
class NodeSearch:
    source: GraphSource
    ledger: Ledger

    def find(self, text: str, most: int) -> list[GraphNode]:
        """Nodes whose name holds `text`, whose last word may be unfinished. With no text: places to start."""
        if not text.strip():
            return self._told_apart(self._starts(most))
        if not (words := name_key(text)):
            return []
        found = {(node.label, node.key): node for node in self._in_graph(words, most)}
        known = {name_key(node.name) for node in found.values()}
        names = [node for node in self._names(words, most) if node.key not in known]
        return self._told_apart([*found.values(), *names][:most])

    def members(self, community_id: str, most: int) -> list[GraphNode]:
        """The most central first."""
        return self._told_apart(self._members(self.ledger.communities.members(community_id, most))[:most])

    def _told_apart(self, nodes: list[GraphNode]) -> list[GraphNode]:
        return Namesakes(self.source, self.ledger).told_apart(nodes)

    def _starts(self, most: int) -> list[GraphNode]:
        if root := self.ledger.communities.root():
            keys = self.ledger.communities.keyword_members(root.id)
            keys += self.ledger.communities.members(root.id, most)
            return self._members(keys)[:most]
        labels, key = self.source.shape().labels, self.source.dialect.key.format("n")
        return [
            GraphNode(label.name, row["key"], str(row["name"] or row["key"]))
            for label in labels
            for row in self.source.query(
                f"MATCH (n:{name_in_cypher(label.name)}) RETURN {key} AS key,"
                f" {self.source.title_of(label.name, 'n')} AS name LIMIT {max(1, most // len(labels))}"
            ).rows
        ][:most]

    def _members(self, keys: list[str]) -> list[GraphNode]:
        if self.ledger.memberships.basis() == "names":
            return self._in_full(keys)
        names = self.ledger.memberships.names(keys)
        return [GraphNode("Entity", key, names[key]) for key in dict.fromkeys(keys) if key in names]

    def _in_full(self, keys: list[str]) -> list[GraphNode]:
        return [GraphNode(NAME, key, name) for key, name in NameGraph(self.ledger).nodes(keys).items()]

    def _in_graph(self, words: str, most: int) -> Iterator[GraphNode]:
        if not self.source.shape().labels:
            return
        index = self.source.anchor_index()
        *head, last = words.split()
        entries = index.containing(words, most)
        if len(entries) < most:
            for word in sorted(index.words_starting_with(last), key=len)[: None if head else most][:200]:
                entries += index.containing(" ".join([*head, word]), COMPLETIONS)
        for entry in entries:
            if entry.key is not None:
                yield GraphNode(entry.label, entry.key, entry.title or entry.value)

    def _names(self, words: str, most: int) -> list[GraphNode]:
        if not self.ledger.documents.any():
            return []
        cypher = (
            "MATCH (n:Name) WHERE n.id STARTS WITH $key OR n.id CONTAINS $later"
            f" RETURN n.id AS key, size(n.id) AS length ORDER BY length, key LIMIT {most}"
        )
        rows = self.source.query(cypher, {"key": words, "later": f" {words}"}).rows
        return self._in_full([row["key"] for row in rows])
