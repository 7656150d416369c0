"""Reads files of triples, nodes and relationships, detecting the kind from the content."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from hoptrace.domain.formulas import unescape_formula
from hoptrace.domain.imports import GraphFile, Triple
from hoptrace.ingest.delimited import Row, read_rows
from hoptrace.ingest.graph_files.columns import ROLE_NAMES, Header, parse_header
from hoptrace.ingest.graph_files.header_names import unknown_header
from hoptrace.ingest.graph_files.property_graph import NodeIndex, Table, read_nodes, read_relationships
from hoptrace.ingest.limits import UnreadableFile, place
from hoptrace.ingest.records import Record, all_or_error, scan_records
from hoptrace.ingest.text_file import read_text, unfenced

TITLE_ROWS = 10
EXPECTED_COLUMNS = "Expected the columns subject, relation, object; or id, label; or source, type, target."


def read_graph_files(paths: Sequence[str | Path]) -> list[GraphFile]:
    """All or nothing: the first fault raises `InputError`, naming its file and line."""
    sources = list(dict.fromkeys(Path(path).expanduser().absolute() for path in paths))
    files: dict[Path, GraphFile] = {}
    tables: list[Table] = []
    for path in sources:
        # A no-break space would make two entities of one name.
        text = unfenced(read_text(path)).replace("\xa0", " ")
        if _is_json(path, text):
            triples = map(_record_triple, all_or_error(scan_records(path, text)))
            files[path] = GraphFile(_name(path), triples=tuple(triples))
        else:
            tables.append(_table(path, text))

    node_tables = [table for table in tables if table.header.holds_nodes]
    index = NodeIndex()
    for table in node_tables:
        files[table.path] = GraphFile(_name(table.path), nodes=tuple(read_nodes(table, index)))
    for table in tables:
        if table.header.holds_nodes:
            continue
        # The same three columns are relationships beside a file of nodes, and triples without one.
        if table.header.is_typed or (node_tables and not table.header.names_triples):
            found = GraphFile(_name(table.path), relationships=tuple(read_relationships(table, index)))
        else:
            found = GraphFile(_name(table.path), triples=tuple(_table_triples(table)))
        files[table.path] = found

    for path, file in files.items():
        if not (file.triples or file.nodes or file.relationships):
            raise UnreadableFile(path, "empty: it holds no triples, nodes or relationships.")
    return [files[path] for path in sources]


def _name(path: Path) -> str:
    return str(path.resolve())


def _is_json(path: Path, text: str) -> bool:
    opening = "".join(text[:1000].split())
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") or opening.startswith(('{"', '[{"'))


def _record_triple(record: Record) -> Triple:
    subject, relation, value = (record.text(*ROLE_NAMES[role]) for role in ("start", "type", "end"))
    return _triple(record.path, record.line, [subject, relation, value], record.text(*ROLE_NAMES["passage"]))


def _triple(path: Path, line: int, parts: list[str], passage: str) -> Triple:
    if not all(parts):
        missing = ("subject", "relation", "object")[parts.index("")]
        raise UnreadableFile(place(path, line), f"the triple has no {missing}. Fill it in or remove it.")
    return Triple(parts[0], parts[1], parts[2], passage or None)


def _table(path: Path, text: str) -> Table:
    rows = read_rows(path, text)
    if re.search(r"'\s*[=+\-@]", text):
        rows = (Row(line, list(map(unescape_formula, cells))) for line, cells in rows)
    top = list(islice(rows, TITLE_ROWS))
    if not top:
        raise UnreadableFile(path, "empty: it holds no triples, nodes or relationships.")
    for position, row in enumerate(top):
        if header := parse_header(place(path, row.line), row.cells):
            return Table(path, header, _checked(path, header, chain(top[position + 1 :], rows)))
        if sum(map(bool, row.cells)) > 2:  # too full for a title
            break
    while len(top) > 1 and (sum(map(bool, top[0].cells)) == 1 or top[0].cells[0].startswith("#")):
        top.pop(0)
    first = top[0]
    if any(first.cells[3:]) or not all(first.cells[:3]) or len(first.cells) < 3:
        raise UnreadableFile(place(path, first.line), f"not a header or a triple. {EXPECTED_COLUMNS}")
    rest = [*top[1:], *rows]
    if header := unknown_header(place(path, first.line), first.cells, rest):
        return Table(path, header, _checked(path, header, iter(rest)))
    header = Header.of_bare_triples()
    return Table(path, header, _checked(path, header, chain([first], rest)))


def _checked(path: Path, header: Header, rows: Iterator[Row]) -> Iterator[Row]:
    width = len(header.columns)
    for row in rows:
        if any(row.cells[width:]):
            reason = f"{len(row.cells)} values for {width} columns. Quote a value that holds the separator."
            raise UnreadableFile(place(path, row.line), reason)
        if row.cells != header.cells:  # concatenated files repeat their header
            yield (
                row if len(row.cells) >= width else Row(row.line, row.cells + [""] * (width - len(row.cells)))
            )


def _table_triples(table: Table) -> Iterator[Triple]:
    positions = [table.header.position(role) for role in ("start", "type", "end")]
    passage = table.header.position("passage")
    for line, cells in table.rows:
        parts = ["" if position is None else cells[position] for position in positions]
        yield _triple(table.path, line, parts, "" if passage is None else cells[passage])
