"""GraphML, with labels and types where Neo4j's APOC looks for them."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from hoptrace.domain.imports import PropertyValue
from hoptrace.operations.export.snapshot import Snapshot, value_types

# XML 1.0 cannot hold these, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# The key that holds a node's labels, and an edge's type.
_KIND = {"node": "labels", "edge": "label"}


def write_graphml(graph: Snapshot, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(_FORBIDDEN.sub("\ufffd", line) + "\n" for line in _lines(graph))


def _lines(graph: Snapshot) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    keys: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for holder, types in (("node", value_types(graph.nodes)), ("edge", value_types(graph.relationships))):
        kind = _KIND[holder]
        yield f'<key id="{kind}" for="{holder}" attr.name="{kind}" attr.type="string"/>'
        for number, (name, word) in enumerate(types.items()):
            keys[holder][name] = key = f"{holder}{number}"
            shown = quoteattr(f"{name}_property" if name == kind else name)
            word = "string" if word.endswith("[]") else word
            yield f'<key id="{key}" for="{holder}" attr.name={shown} attr.type="{word}"/>'
    yield '<graph edgedefault="directed">'
    for node in graph.nodes:
        data = _data("labels", ":" + ":".join(node.labels)) + _all_data(keys["node"], node.properties)
        yield f"<node id={quoteattr(node.id)}>{data}</node>"
    for edge in graph.relationships:
        data = _data("label", edge.type) + _all_data(keys["edge"], edge.properties)
        yield f"<edge source={quoteattr(edge.start)} target={quoteattr(edge.end)}>{data}</edge>"
    yield "</graph>\n</graphml>"


def _all_data(keys: Mapping[str, str], properties: Mapping[str, PropertyValue]) -> str:
    return "".join(_data(keys[name], value) for name, value in properties.items())


def _data(key: str, value: PropertyValue) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f'<data key="{key}">{escape(text)}</data>'
