"""Has the extractor read a batch of documents, and stores each one's cells as soon as they are known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hoptrace.agents.construction.extractor import CellExtractor
from hoptrace.domain.columns import Column, Portion, StoredCell, Window
from hoptrace.domain.pages import written
from hoptrace.domain.usage import Usage, total_usage
from hoptrace.models.chat import BadReply
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.reviews.checks import SILENT, checked, combined, entity_key
from hoptrace.tools.reviews.windows import Reader


@dataclass(frozen=True)
class CellReader:
    ledger: Ledger
    extractor: CellExtractor

    def read(self, batch: Sequence[Portion]) -> Iterator[tuple[str, str]]:
        """Yields each document that could not be read, with the reason."""
        portions, columns = {portion.document_id: portion for portion in batch}, batch[0].columns
        readings: dict[str, list[list[StoredCell]]] = defaultdict(list)
        for windows in self._calls(batch):
            for window, reply in self.extractor.fill(windows, columns):
                if isinstance(reply, BadReply):
                    yield window.document_id, reply.public if reply.way_out else reply.cause
                    if len(batch) == 1:
                        return
                    continue
                own, portion = readings[window.document_id], portions[window.document_id]
                own.append(
                    [checked(c, entry, window) for c, entry in zip(columns, reply.entries, strict=True)]
                )
                if len(own) == len(portion.windows):
                    self._store(portion, own)
        for portion in (portion for portion in batch if not portion.windows):  # it has no text
            self._store(portion, [])

    def estimate(self, batch: Sequence[Portion]) -> Usage:
        return total_usage(self.extractor.estimate_cells(own, batch[0].columns) for own in self._calls(batch))

    def _calls(self, batch: Sequence[Portion]) -> list[list[Window]]:
        windows = []
        for portion in batch:
            reader, count = Reader(self.ledger, portion.document_id), len(portion.windows)
            for number, ranges in enumerate(
                portion.windows if reader.text_key == portion.text_key else (), 1
            ):
                extent = (
                    "excerpts"
                    if not portion.is_whole
                    else f"part {number} of {count}"
                    if count > 1
                    else "whole"
                )
                windows.append(reader.window(ranges, extent))
        return [windows] if batch[1:] else [[window] for window in windows]

    def _store(self, portion: Portion, readings: Sequence[Sequence[StoredCell]]) -> None:
        id = portion.document_id
        cells = {c: combined(c, [own[at] for own in readings]) for at, c in enumerate(portion.columns)}
        if readings[1:] and (
            doubts := {c: own for c, own in cells.items() if own.status == "unsure" and own.spans}
        ):
            cells |= self._settled(Reader(self.ledger, id), doubts)
        scans = self.ledger.outlines.unread_pages([id]).get(id)
        note = f"These pages are scans, and could not be read: {written(scans)}." if scans else ""
        silent = SILENT if portion.is_whole and not scans else StoredCell("not seen", note=note)
        stored = [
            (
                column,
                replace(
                    silent if cell == SILENT else cell, reading="whole" if portion.is_whole else "in part"
                ),
                entity_key(column, cell.value, id),
            )
            for column, cell in cells.items()
        ]
        self.ledger.cells.store(id, portion.text_key, stored)

    def _settled(
        self, reader: Reader, doubts: dict[Column, StoredCell]
    ) -> Iterator[tuple[Column, StoredCell]]:
        """Windows that disagree, or that each left it open, are read side by side."""
        ranges = reader.around([span for cell in doubts.values() for span in cell.spans])
        for window, reply in self.extractor.fill(
            [reader.window(ranges, "every passage that bears on it")], list(doubts)
        ):
            for column, entry in (
                () if isinstance(reply, BadReply) else zip(doubts, reply.entries, strict=True)
            ):
                if (cell := checked(column, entry, window)).status == "found":
                    yield column, cell
