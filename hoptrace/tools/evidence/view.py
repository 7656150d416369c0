"""What one prompt shows of the evidence. It never outgrows its room, and only what it shows can be cited."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hoptrace.domain.communities import Summary
from hoptrace.domain.documents import Span
from hoptrace.domain.drafts import CitedRows
from hoptrace.domain.moves import Result
from hoptrace.models.tokens import cautious_tokens
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.evidence.results import columns_of, describe_head, describe_row

FRAME = 30  # tokens, for the words and numbers that say how much of a document or a result is shown
NO_PLACE = "Under: no heading"
_ID = re.compile(r"\W*([PQ]\d{1,9})(?:\.(\w+))?\W*")


class View:
    """Each `add` takes what fits, and says whether that was all."""

    def __init__(self, evidence: Evidence, room: int) -> None:
        self.evidence, self.left = evidence, room
        self._documents: dict[str, dict[str, Source]] = {}
        self._sentences: dict[str, set[Span]] = {}  # by passage
        self._rows: dict[str, set[int]] = {}  # by result
        self._topics: list[str] = []
        self._last: Source | None = None
        for line in (
            f"A user overrules the documents: {own.summary}. (The reader is told.)"
            for own in evidence.corrections
        ):
            if self.left > room * 3 // 4 and self._take([line], 1):
                self._topics.append(line)

    def add_passage(self, source: Source, only: Iterable[Span] | None = None) -> bool:
        passage = source.passage
        new = set(source.sentences if only is None else only) - self._sentences.get(passage.id, set())
        lines = list(self._lines(source, new))
        if passage.id not in self._sentences and not self._follows_on(source):
            lines.append(source.place or NO_PLACE)
        if passage.document_id not in self._documents:
            lines.append(source.about)
        if not self._take(lines, 0 if passage.document_id in self._documents else FRAME):
            return False
        self._documents.setdefault(passage.document_id, {})[passage.id] = self._last = source
        self._sentences.setdefault(passage.id, set()).update(new)
        return True

    def add_result(self, key: str, rows: Iterable[int]) -> bool:
        result = self.evidence.results[key]
        if key not in self._rows:
            sources = self.evidence.load(result.reads)
            is_read = len(sources) == len(result.reads) and all(map(self.add_passage, sources))
            if not (is_read and self._take([describe_head(result, 0)], FRAME)):
                return False
        shown, columns, all_rows = self._rows.setdefault(key, set()), columns_of(result), result.rows
        for at in (at for at in rows if at not in shown and result.shows_rows):
            if not self._take([self._row_id(key, result, at) + describe_row(result, all_rows[at], columns)]):
                return False
            shown.add(at)
        return True

    def add_topic(self, summary: Summary) -> bool:
        behind = dict.fromkeys(
            self.evidence.ids.by_key.get(point.passage_id or "") for point in summary.points
        )
        sources = ", ".join(filter(None, behind)) or "see the rows"
        topic = " ".join(f"Topic: {summary.name}. {summary.text}".split())
        line = f"{topic} (This cannot be cited; its sources can: {sources}.)"
        if fits := self._take([line], 1):
            self._topics.append(line)
        return fits

    def has(self, source: Source) -> bool:
        return len(self._sentences.get(source.passage.id, ())) == len(source.sentences)

    def has_some(self, source: Source) -> bool:
        return source.passage.id in self._sentences

    def has_line(self, span: Span) -> bool:
        source = self.evidence.source_of(span)
        return source is None or span in self._sentences.get(source.passage.id, ())

    def rows_shown(self, key: str) -> int | None:
        return len(self._rows[key]) if key in self._rows else None

    def in_full(self) -> tuple[str, ...]:
        """The keys of the passages and results that lack nothing."""
        passages = (id for own in self._documents.values() for id, source in own.items() if self.has(source))
        results = (
            key for key, rows in self._rows.items() if len(rows) == len(self.evidence.results[key].rows)
        )
        return (*passages, *results)

    def resolve(self, reference: str) -> list[Span] | CitedRows | None:
        """What an id such as P2.1, P2, Q1 or Q1.3 stands for, if it is shown."""
        found = _ID.fullmatch(reference.upper())
        if not found or (key := self.evidence.ids.key_of(found[1])) is None:
            return None
        at = int(found[2][:9]) - 1 if (found[2] or "").isdecimal() else None
        if key in self._rows:
            return CitedRows(key) if at is None else CitedRows(key, (at,)) if at in self._rows[key] else None
        if key not in self._sentences:
            return None
        numbered = enumerate(self.evidence.load([key])[0].sentences)
        return [span for n, span in numbered if span in self._sentences[key] and (n == at or not found[2])]

    def __str__(self) -> str:
        return "\n\n".join(
            [*self._topics, *map(self._result, self._rows), *map(self._document, self._documents)]
        )

    def _take(self, lines: Sequence[str], more: int = 0) -> bool:
        cost = more + sum(cautious_tokens(line) + 1 for line in lines)
        if fits := cost <= self.left:
            self.left -= cost
        return fits

    def _follows_on(self, source: Source) -> bool:
        """Whether it comes straight after the last one, and so needs no heading of its own."""
        last, passage = self._last, source.passage
        is_alike = last and (last.passage.document_id, last.place) == (passage.document_id, source.place)
        return bool(last and is_alike and 0 <= passage.start - last.passage.end <= 2)

    def _result(self, key: str) -> str:
        result, shown = self.evidence.results[key], sorted(self._rows[key])
        columns, rows = columns_of(result), result.rows
        lines = (self._row_id(key, result, at) + describe_row(result, rows[at], columns) for at in shown)
        return "\n".join([f"{self.evidence.ids.by_key[key]}: {describe_head(result, len(shown))}", *lines])

    def _row_id(self, key: str, result: Result, at: int) -> str:
        return f"{self.evidence.ids.by_key[key]}.{at + 1} " if result.answer_type else ""

    def _document(self, id: str) -> str:
        own = sorted(self._documents[id].values(), key=lambda source: source.passage.start)
        is_whole = len(own) == own[0].document_size and all(map(self.has, own))
        lines, place = [f"## {own[0].about}{'; shown whole' if is_whole else ''}"], ""
        for source in own:
            if source.place != place:
                lines.append(source.place or NO_PLACE)
                place = source.place
            lines += self._lines(source, self._sentences[source.passage.id])
        return "\n".join(lines)

    def _lines(self, source: Source, shown: set[Span]) -> Iterator[str]:
        id = self.evidence.ids.by_key.get(source.passage.id, "P9999")  # a tool measures before there are ids
        for number, span in enumerate(source.sentences, 1):
            if span in shown:
                yield f"{id}.{number} {source.shown(span)}"


def tokens_to_show(evidence: Evidence, passage_ids: Sequence[str], most: int) -> int:
    """More than `most`, where it takes more."""
    view = View(evidence, most)
    return (
        most - view.left + 2 * FRAME if all(map(view.add_passage, evidence.load(passage_ids))) else most + 1
    )
