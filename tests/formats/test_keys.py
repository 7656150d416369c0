"""Stored ids do not change with the code. The ids here were made by the release of format 2."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass

import pytest

from hoptrace import Workspace
from hoptrace.domain.documents import Document, Section
from hoptrace.domain.hashing import content_id
from hoptrace.domain.key_text import key_text
from hoptrace.domain.tables import Cell, Table, TableRow


def test_a_document_with_pages_a_table_and_metadata_keeps_its_ids():
    row = TableRow(8, 16, (Cell("Tea"), Cell("3.5", 3.5)), "Tea")
    document = Document(
        "list",
        "Prices\n\nTea: 3.5\n",
        "Prices",
        line=1,
        page_starts=(0,),
        sections=(Section(0, ("Prices",), "It's"),),
        date="2020",
        tables=(Table("Prices", ("Item", "Cost"), (row,)),),
        metadata={"tags": ["a", 1]},
    )
    with Workspace("kb") as kb:
        kb.index([document])

    with closing(sqlite3.connect("kb/ledger.sqlite")) as ledger:
        stored = ledger.execute("SELECT fingerprint, t.id FROM documents, document_tables t").fetchall()
    assert stored == [("b96bfaaa20e4da6babd1", "0f5226844061")]


@pytest.mark.parametrize("make_key", [content_id, key_text])
def test_no_id_is_made_from_a_type_whose_fields_are_not_listed(make_key):
    @dataclass
    class Growing:
        name: str

    with pytest.raises(TypeError, match="Growing"):
        make_key(({"deep": [Growing("a")]},))
