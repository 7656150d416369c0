"""The tool `find`: every occurrence of a text or a pattern. No occurrence is a result too."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from pydantic import BaseModel

from hoptrace.domain.answers import Hop
from hoptrace.domain.documents import Span
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.domain.pages import page_at, written
from hoptrace.models.tokens import cautious_tokens
from hoptrace.stores.ledger import Ledger
from hoptrace.text.patterns import as_shown, check_pattern
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.library import Library, listings_again
from hoptrace.tools.occurrences import Occurrences, scan
from hoptrace.tools.tool import Tool

MOST_LINES = 300  # that can be shown or listed
LINE_TOKENS = 700  # of those shown at first
PLACE_TOKENS = 30  # for the heading above a line
PAGES_NAMED = 15  # for each document


@dataclass(frozen=True)
class FindTool(Tool):
    ledger: Ledger
    seconds: float

    name = "find"
    description = "every line with that text, in any case; counted, so 0 shows absence."

    class Arguments(BaseModel):
        text: str
        regex: bool = False
        documents: list[str] = []

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        check_pattern(arguments.text)
        regex = as_shown(arguments.text, arguments.regex)
        names = {item.id: item.name for item in library.named(arguments.documents)}
        found = scan(self.ledger, list(names), regex, MOST_LINES, self.seconds)
        total = sum(own.count for own in found.values())
        said = (
            f"{self.move(**arguments.model_dump())}: {total} times, in {len(found)} of {len(names)} documents"
        )
        unread = self.ledger.outlines.unread_pages(names)
        scans = "; ".join(f"{names[id]}, {written(pages)}" for id, pages in unread.items())
        caution = f"These pages are scans, and could not be searched: {scans}." if scans else ""
        hop = Hop(
            said,
            "",
            {"regex": regex, "documents": library.for_replay(arguments.documents)},
            _counts(found),
            move=self.name,
        )
        evidence = Evidence(self.ledger)
        lines = list(self._lines(found, evidence))
        by_document = [
            {"document": names[id], "count": own.count, "pages": self._pages(own)}
            for id, own in found.items()
        ]
        firsts = {span.document_id: (span,) for span in reversed(lines)}
        spans = tuple(firsts.get(id, ()) for id in found)
        results = [
            Result((hop,), "list", None, said, tuple(by_document), spans, caution=caution, shows_quotes=False)
        ]
        shown = lines if library.is_repeat else _shortest(lines, evidence)
        left_out = []
        if len(shown) < len(lines) or total > MOST_LINES:
            results.append(self._listing(hop, lines, names, evidence, total))
            how = "Narrow it, read a page, or repeat it to see more."
            left_out.append(LeftOut(f"{len(shown)} of its lines are shown.", how, is_limit=False))
        return Observation(results=tuple(results), lines=tuple(shown), left_out=tuple(left_out))

    def rerun(self, parameters: Mapping[str, Json]) -> list[Row]:
        chosen = [item.id for item in listings_again(self.ledger, parameters.get("documents"))]
        return _counts(scan(self.ledger, chosen, str(parameters.get("regex")), 0, self.seconds))

    def _lines(self, found: Mapping[str, Occurrences], evidence: Evidence) -> Iterator[Span]:
        """The sentences that hold the matches. Each document gets its turn."""
        spans = filter(None, chain(*zip_longest(*(own.spans for own in found.values()))))
        lines: dict[Span, None] = {}
        for _, span in zip(range(MOST_LINES), spans, strict=False):
            lines |= dict.fromkeys(evidence.sentences_at(span))
        return iter(lines)

    def _pages(self, own: Occurrences) -> str | None:
        starts = self.ledger.outlines.page_starts(own.spans[0].document_id)
        pages = sorted({page for span in own.spans if (page := page_at(starts, span.start))})
        is_cut = pages[PAGES_NAMED:] or own.count > len(own.spans)
        return written(pages[:PAGES_NAMED]) + (" and more" if is_cut else "") if pages else None

    def _listing(
        self, hop: Hop, lines: Sequence[Span], names: Mapping[str, str], evidence: Evidence, total: int
    ) -> Result:
        placed = sorted(lines, key=lambda span: (span.document_id, span.start))
        sources = [(span, source) for span in placed if (source := evidence.source_of(span))]
        rows = [
            {"document": names[s.document_id], "page": own.passage.page, "line": own.text_of(s)}
            for s, own in sources
        ]
        caution = f"Only {MOST_LINES} of the {total:,} occurrences are listed." if total > MOST_LINES else ""
        spans = tuple((span,) for span, _ in sources)
        return Result(
            (hop,),
            "list",
            None,
            "all its lines, for code to list",
            tuple(rows),
            spans,
            caution=caution,
            shows_quotes=False,
            shows_rows=False,
        )


def _counts(found: Mapping[str, Occurrences]) -> list[Row]:
    return [{"document": id, "count": own.count} for id, own in found.items()]


def _shortest(lines: Sequence[Span], evidence: Evidence) -> list[Span]:
    """As many as fit. Each document gets its turn, with its shortest line first: a match is most of that."""
    by_document: dict[str, list[tuple[int, Span]]] = {}
    for span in lines:
        if source := evidence.source_of(span):
            by_document.setdefault(span.document_id, []).append((cautious_tokens(source.shown(span)), span))
    turns = chain(*zip_longest(*(sorted(own, key=lambda pair: pair[0]) for own in by_document.values())))
    shown: list[Span] = []
    left = LINE_TOKENS
    for tokens, span in filter(None, turns):
        if (left := left - tokens - PLACE_TOKENS) < 0 and shown:
            break
        shown.append(span)
    return shown
