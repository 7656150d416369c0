"""Exports the graph in the format that the file's suffix names."""

from dataclasses import dataclass
from pathlib import Path

from hoptrace.domain.errors import UsageError, WorkspaceError
from hoptrace.operations.export.graphml import write_graphml
from hoptrace.operations.export.snapshot import knowledge_graph, name_graph, with_cells
from hoptrace.operations.export.tables import write_tables
from hoptrace.operations.export.triples import triples_of, write_triples
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.source import GraphSource

TRIPLE_SUFFIXES = (".jsonl", ".csv", ".tsv")


@dataclass(frozen=True, slots=True)
class ExportReport:
    files: list[str]
    nodes: int
    relationships: int


def export_graph(source: GraphSource, ledger: Ledger, path: Path, names: bool = False) -> ExportReport:
    """`names` asks for documents and their names, which is also all that a workspace with no facts has."""
    suffix = "" if path.is_dir() else path.suffix.lower()
    if suffix not in ("", ".graphml", *TRIPLE_SUFFIXES):
        raise UsageError(
            f"Cannot export to {suffix}. Name a .graphml, .jsonl, .csv or .tsv file,"
            " or a folder for nodes.csv and relationships.csv."
        )
    if source.shape().labels and not names:
        graph = knowledge_graph(source)
    elif ledger.documents.any():
        graph = name_graph(source)
    else:
        raise WorkspaceError("There is nothing to export.", "Run `hoptrace index PATH` first.")
    graph, files = with_cells(graph, source, ledger), [path]
    if suffix == ".graphml":
        write_graphml(graph, path)
    elif suffix:
        write_triples(triples_of(graph, ledger), path)
    else:
        files = write_tables(graph, path)
    return ExportReport(list(map(str, files)), len(graph.nodes), len(graph.relationships))
