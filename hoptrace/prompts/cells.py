"""The extractor's prompt for a review: documents in, a cell for each column out."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.domain.columns import Column, Window
from hoptrace.prompts.prompt import DATA, Omittable, OrNone, Prompt, listed

INSTRUCTIONS = f"""\
You fill a table: one cell for every numbered document and every column, from that document's text alone, in \
whatever words it says it. {DATA}
sentences: the numbers of up to three that show the value. Where the text is silent, give no value and no \
sentences. unsure: true, with the sentences and no value, only if they bear on it and a careful reader could \
not say, as where they are cut short.
value: a boolean is false only where a sentence rules it out. A text, an entity or a list's item is bare and \
short, in the document's words. A date is YYYY-MM-DD, or as much as is known. A number is in the column's \
unit; to convert it, give arithmetic such as "2 * 12". For a date or a number, copy its words into written.
"""


class _Place(BaseModel):
    document: int
    column: str = ""


class Entry(BaseModel):
    sentences: list[int] = []
    written: Omittable[str] = None
    value: Omittable[bool | int | float | str | list[str]] = None
    unsure: bool = False


class CellReply(Entry, _Place):
    """Its place comes first, and then its evidence: a model writes the fields in order."""


class CellsReply(BaseModel):
    cells: list[OrNone[CellReply]]


class Entries(BaseModel):
    """One window's, in the order of the columns."""

    entries: list[Entry]


def prompt(columns: Sequence[Column], windows: Sequence[Window]) -> Prompt:
    title = "Columns" if columns[1:] else "The only column, which a cell need not name"
    asked = listed(title, [f"{column.name} ({column.kind}): {column.question}" for column in columns])
    material = "\n\n".join(f"## Document {n}: {window.text}" for n, window in enumerate(windows, start=1))
    documents = tuple(sorted({window.document_id for window in windows}))
    tokens = sum(240 if column.type in ("text", "list") else 60 for column in columns)
    return Prompt("extractor", INSTRUCTIONS + asked, material, documents, 200 + tokens * len(windows))


def parts(columns: Sequence[Column], reply: CellsReply, windows: Sequence[Window]) -> list[Entries | None]:
    """A document that lacks a cell was skipped: silence in a reply is no finding."""
    given: dict[tuple[int, str], Entry] = {}
    for cell in filter(None, reply.cells):
        entry = Entry(**cell.model_dump(exclude={"document", "column"}, exclude_unset=True))
        place = cell.document, (cell.column if columns[1:] else columns[0].name).strip().casefold()
        if (first := given.setdefault(place, entry)).value != entry.value:
            given[place] = Entry(sentences=[*first.sentences, *entry.sentences], unsure=True)
    names = [column.name.casefold() for column in columns]
    return [
        Entries(entries=[given[n, name] for name in names])
        if all((n, name) in given for name in names)
        else None
        for n in range(1, len(windows) + 1)
    ]
