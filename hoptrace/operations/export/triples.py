"""A graph as triples of names, which `import` reads as entities and facts."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from hoptrace.domain.imports import PropertyValue
from hoptrace.operations.export.snapshot import Snapshot
from hoptrace.operations.export.tables import as_cell, write_csv
from hoptrace.stores.ledger import Ledger

COLUMNS = ("subject", "relation", "object", "passage", "valid_from", "valid_to")


def triples_of(graph: Snapshot, ledger: Ledger) -> Iterator[dict[str, str]]:
    """A fact comes once for each document that states it. A node's own properties are triples too."""
    titles, nodes = graph.titles, {node.id: node for node in graph.nodes}
    in_facts = set()
    for edge in graph.relationships:
        subject, far, held = titles[edge.start], nodes[edge.end], edge.properties
        if edge.type == "FACT" and "relation" in held:
            yield from _stated(ledger, subject, held["relation"], titles[edge.end], held)
        elif edge.type == "HAS_ATTRIBUTE" and {"name", "value"} <= far.properties.keys():
            held = far.properties
            yield from _stated(ledger, subject, held["name"], held["value"], held)
        elif edge.type == "HAS_REVIEW_CELL":
            own = {name: as_cell(far.properties.get(name)) for name in ("name", "value", "document_id")}
            if own["value"]:
                yield dict(zip(COLUMNS, (subject, *own.values()), strict=False))
        elif edge.type != "NAMES_ENTITY":
            yield {"subject": subject, "relation": edge.type, "object": titles[edge.end]}
            continue
        in_facts |= {edge.start, edge.end}
    for node in graph.nodes:
        for name, value in () if node.id in in_facts else node.properties.items():
            for item in map(as_cell, value if isinstance(value, tuple) else [value]):
                if item.strip() and item != titles[node.id]:
                    yield {"subject": titles[node.id], "relation": name, "object": item}


def write_triples(triples: Iterable[dict[str, str]], path: Path) -> None:
    if (suffix := path.suffix.lower()) == ".jsonl":
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(triple, ensure_ascii=False) + "\n" for triple in triples)
    else:
        rows = ([triple.get(column, "") for column in COLUMNS] for triple in triples)
        write_csv(path, COLUMNS, rows, "\t" if suffix == ".tsv" else ",")


def _stated(
    ledger: Ledger,
    subject: str,
    relation: PropertyValue,
    object: PropertyValue,
    held: Mapping[str, PropertyValue],
) -> Iterator[dict[str, str]]:
    triple = {"subject": subject, "relation": as_cell(relation), "object": as_cell(object)}
    triple |= {name: as_cell(held[name]) for name in ("valid_from", "valid_to") if name in held}
    ids = held.get("passages")
    passages = ledger.passages.get(list(map(str, ids))) if isinstance(ids, tuple) else []
    documents = sorted({passage.document_id for passage in passages})
    yield from [triple | {"passage": document} for document in documents] or [triple]
