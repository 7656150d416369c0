"""The schema of the graph's facts and imports, without passages, sentences and communities."""

from dataclasses import replace

from hoptrace.domain.graph import Label, Property, Shape, Signature
from hoptrace.stores.ledger import Ledger, entities, facts
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable


def knowledge_shape(ledger: Ledger) -> Shape:
    own = [*entities.TABLES, *facts.TABLES] if ledger.has_entities() else []
    tables = [*own, *ledger.imports.tables()]
    labels = {t.label: _label(t, t in own) for t in tables if isinstance(t, NodeTable)}
    edges = [t for t in tables if isinstance(t, EdgeTable) and t.source in labels and t.target in labels]
    return Shape(tuple(labels.values()), tuple(_signature(table, table in own) for table in edges))


def _properties(table: NodeTable | EdgeTable, is_own: bool) -> tuple[Property, ...]:
    hidden = ("id", "confidence", "known_from", "outside_schema") if is_own else ()
    return tuple(Property(name, kind) for name, kind in table.properties.items() if name not in hidden)


def _label(table: NodeTable, is_own: bool) -> Label:
    title = "value" if is_own and table.label == "Attribute" else None
    return Label(table.label, (Property("id", "STRING"), *_properties(table, is_own)), title=title)


def _signature(table: EdgeTable, is_own: bool) -> Signature:
    signature = Signature(table.type, table.source, table.target, _properties(table, is_own))
    if not is_own:
        return signature
    on_edge = "relation" in table.properties
    return replace(
        signature, named_by=("edge", "relation") if on_edge else ("target", "name"), has_provenance=True
    )
