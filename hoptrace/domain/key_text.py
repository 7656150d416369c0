"""The text that stands for a value in a stored id. It is part of the workspace format."""

from hoptrace.domain.communities import Brief, Point
from hoptrace.domain.documents import Section, Span
from hoptrace.domain.hashing import refuse_dataclasses
from hoptrace.domain.schema import Example, SchemaType
from hoptrace.domain.tables import Cell, Table, TableRow

# Each type's label, then its fields. No migration can make these ids again, as the ledger lacks their
# inputs. So never edit a line: write a new field only for the values in which it is not the default.
_SPELLINGS: dict[type, str] = {
    Span: "Span document_id start end",
    Section: "Section start headings table_header",
    Table: "Table caption columns rows",
    TableRow: "TableRow start end cells label",
    Cell: "Cell text value",
    Brief: "Brief keywords themes parts points",
    Point: "Point text span passage_id fact_id",
    Example: "Example sentence reply",
    SchemaType: "SchemaType kind name description synonyms subjects objects one_at_a_time modal identifying"
    " naming learned",
}


def key_text(value: object) -> str:
    if spelling := _SPELLINGS.get(type(value)):
        label, *names = spelling.split()
        return f"{label}({', '.join(f'{name}={key_text(getattr(value, name))}' for name in names)})"
    if isinstance(value, tuple):
        return f"({', '.join(map(key_text, value))}{',' if len(value) == 1 else ''})"
    refuse_dataclasses(value)
    return repr(value)
