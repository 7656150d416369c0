"""A node as Explore shows it, with what tells it from others of its name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hoptrace.domain.graph import Json
from hoptrace.stores.ledger import Ledger
from hoptrace.text.names import name_key
from hoptrace.tools.cypher.source import BOOKKEEPING, GraphSource, name_in_cypher

NAME = "Name"
NAMESAKES_COMPARED = 20  # besides those that are shown
LONGEST_DETAIL = 40  # characters of a property's value

NodeId = tuple[str, str]  # label and key


@dataclass(frozen=True, slots=True)
class GraphNode:
    label: str
    key: str
    name: str
    detail: str = ""  # only where another node has the same name


@dataclass(frozen=True)
class Namesakes:
    source: GraphSource
    ledger: Ledger

    def told_apart(self, nodes: Sequence[GraphNode]) -> list[GraphNode]:
        """A namesake anywhere in the graph counts, since the two may meet in one drawing later."""
        groups: dict[str, set[NodeId]] = defaultdict(set)
        for node in nodes:
            if node.label != NAME or not self.ledger.documents.any():
                groups[name_key(node.name)].add((node.label, node.key))
        for entry in self.source.anchor_index().equal_to(groups, NAMESAKES_COMPARED) if groups else ():
            if entry.key is not None and name_key(entry.title) == entry.words:
                groups[entry.words].add((entry.label, entry.key))
        details: dict[NodeId, str] = {}
        for group in groups.values():
            details |= self._details(group) if len(group) > 1 else {}
        return [replace(node, detail=details.get((node.label, node.key), "")) for node in nodes]

    def _details(self, group: set[NodeId]) -> dict[NodeId, str]:
        """The type where that is enough, else the one trait that parts the most, and last the key."""
        traits = self._traits(group)
        chosen = ["type"] if len({found["type"] for found in traits.values()}) > 1 else []

        def described(names: Iterable[str]) -> dict[NodeId, str]:
            return {id: ", ".join(filter(None, map(found.get, names))) for id, found in traits.items()}

        offered = ["", *dict.fromkeys(name for found in traits.values() for name in found if name != "type")]
        details = max(
            (described([*chosen, name]) for name in offered),
            key=_how_well_parted,
        )
        uses = Counter(details.values())
        return {
            id: detail if detail and uses[detail] == 1 else f"{detail}, id {id[1][-12:]}".removeprefix(", ")
            for id, detail in details.items()
        }

    def _traits(self, group: set[NodeId]) -> dict[NodeId, dict[str, str]]:
        traits = {}
        key = self.source.dialect.key.format("n")
        for label in sorted({label for label, _ in group}):
            cypher = (
                f"MATCH (n:{name_in_cypher(label)}) WHERE {key} IN $keys RETURN {key} AS key, n ORDER BY key"
            )
            for row in self.source.query(cypher, {"keys": [k for of, k in group if of == label]}).rows:
                traits[label, row["key"]] = self._traits_of(label, row["key"], row["n"])
        for key, which in self.ledger.entities.told_apart(k for of, k in group if of == "Entity").items():
            traits["Entity", key] = {"which": which} | traits.get(("Entity", key), {"type": ""})
        return traits

    def _traits_of(self, label: str, key: str, stored: dict[str, Json]) -> dict[str, str]:
        if label == "Entity" and self.ledger.has_entities():
            passages = self.ledger.passages.get(self.ledger.entities.passages(key)[:1])
            return {
                "type": stored.get("type") or "",
                "document": "".join(f"in {self.ledger.documents.names()[p.document_id]}" for p in passages),
                "fact": "".join(fact.text for fact in self.ledger.memberships.ties(members=[key], most=1)),
            }
        if label == "Attribute" and self.ledger.has_entities():
            cypher = "MATCH (e:Entity)-[:HAS_ATTRIBUTE]->(a:Attribute {id: $key}) RETURN e.name AS owner"
            owner = "".join(row["owner"] for row in self.source.query(cypher, {"key": key}).rows)
            return {"type": "", "owner": f"{_spoken(stored['name'])} of {owner}"}
        shown = {
            f"property {name}": f"{_spoken(name)}: {value}"
            for name, value in stored.items()
            if name not in (*BOOKKEEPING, "_label") and isinstance(value, str | int | float)
            if 0 < len(str(value)) <= LONGEST_DETAIL
        }
        return {"type": label, **shown}


def _how_well_parted(details: dict[NodeId, str]) -> tuple[int, int]:
    uses = Counter(details.values())
    return len(uses), sum(1 for detail in details.values() if detail and uses[detail] == 1)


def _spoken(name: str) -> str:
    return name.replace("_", " ")
