"""Makes a document's outline from its headings and its numbered clauses."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from hoptrace.domain.documents import Document, Heading, Section
from hoptrace.domain.outline import OutlineSection
from hoptrace.text.clauses import clause_headings
from hoptrace.text.profiles import is_contract, kind_of


def outline_of(document: Document) -> list[OutlineSection]:
    headings = list(document.headings or _headings_of(document.sections))
    headings += list(clause_headings(document.text, headings, is_contract=is_contract(kind_of(document))))
    return _nested(headings, len(document.text), document.page_starts)


def _nested(headings: Iterable[Heading], length: int, page_starts: Sequence[int]) -> list[OutlineSection]:
    """Each heading's section runs to the next heading of its level or a lower one."""
    ordered = sorted(headings, key=lambda heading: heading.start)
    ends, depths = [length] * len(ordered), []
    unclosed: list[int] = []
    for at, heading in enumerate(ordered):
        while unclosed and ordered[unclosed[-1]].level >= heading.level:
            ends[unclosed.pop()] = heading.start
        if heading.title:
            unclosed.append(at)
        depths.append(len(unclosed))

    def page(offset: int) -> int | None:
        return bisect_right(page_starts, offset) or None

    return [
        OutlineSection(heading.title, depth, heading.start, end, page(heading.start), page(end - 1))
        for heading, depth, end in zip(ordered, depths, ends, strict=True)
        if heading.title and heading.start < end
    ]


def _headings_of(sections: Iterable[Section]) -> Iterator[Heading]:
    """The headings of a document that tells only which ones each stretch stands under."""
    before: tuple[str, ...] = ()
    for section in sections:
        path = section.headings
        shared = 0
        while shared < min(len(before), len(path)) and before[shared] == path[shared]:
            shared += 1
        if shared == len(path) < len(before):
            yield Heading("", shared + 1, section.start)
        for level, title in enumerate(path[shared:], start=shared + 1):
            yield Heading(title, level, section.start)
        before = path
