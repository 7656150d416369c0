"""Reads a page, a slide, a chapter or a section out of an English question, and quotes it."""

import re
from collections.abc import Iterator

from hoptrace.domain.documents import Span
from hoptrace.domain.drafts import Claim, Draft
from hoptrace.domain.moves import Move, Observation
from hoptrace.domain.outline import OutlineSection
from hoptrace.text.words import padded, size
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.library import Library
from hoptrace.tools.read import ReadTool

MOST_QUOTED = 6000  # characters
MOST_DOCUMENTS = 200  # whose outlines are looked through, the likeliest first
_PAGES = re.compile(r"(?i)\b(?:pages?|slides?|pp?\.) ?(\d{1,5})(?: ?(?:[-–]|to|(and)) ?(\d{1,5}))?\b")
_NUMBER = r"(?:\d+[a-z]?(?:\.\d+)*|[ivxl]+|[a-z])(?!\w)"
_NUMBERED = re.compile(rf"(?=\b(([^\W\d]+) ({_NUMBER}))(?!\.?\d))")
_OPENING = re.compile(rf"\W*(?:([^\W\d]+) )??({_NUMBER})")
# Where a heading has only a number or a title, a question says one of these to mean it.
_PARTS = ("section", "clause", "chapter", "paragraph", "article")


def read_of_a_place(question: str, library: Library) -> Move | None:
    """None unless the question names a place that a document has."""
    pages, numbered = _PAGES.search(question), _NUMBERED.findall(question.lower())
    # "a" and "i" are words too, unless the question writes them as a letter or a numeral.
    numbered = [
        own
        for own in numbered
        if own[2] not in ("a", "i") or f"{own[0][:-1]}{own[2].upper()}" in _lower_words(question)
    ]
    if not (pages or numbered or any(f" {word} " in padded(question) for word in _PARTS)):
        return None
    names = {item.id: item.name for item in library.listings}
    likeliest = library.search.likeliest_documents(question, library.bounds(), MOST_DOCUMENTS)
    for id in list(dict.fromkeys([*likeliest, *names]))[:MOST_DOCUMENTS]:
        outlines, documents = library.ledger.outlines, [" ".join(names[id].split())]
        if pages and outlines.page_starts(id):
            named = ("," if pages[2] else "-").join(filter(None, (pages[1], pages[3])))
            return ReadTool.move(documents=documents, pages=named)
        for section in _sections_meant(question, numbered, outlines.of(id)):
            return ReadTool.move(documents=documents, text=section.title)
    return None


def _lower_words(question: str) -> str:
    return re.sub(r"\w{2,}", lambda word: word[0].lower(), question)


def _sections_meant(
    question: str, numbered: list[tuple[str, str, str]], sections: list[OutlineSection]
) -> Iterator[OutlineSection]:
    openings = [(own, found) for own in sections if (found := _OPENING.match(own.title.lower()))]
    # "Note 7" is a place where there is a "Note 1". "Fiscal 2023" and "Windows 11" are subjects.
    series = {opening[1] for _, opening in openings if opening[2].partition(".")[0] in ("1", "i", "a")}
    for section, opening in openings:
        for _, word, number in numbered:
            is_part = word in _PARTS and opening[1] in (None, *_PARTS)
            if number == opening[2] and (is_part or (word == opening[1] and word in series)):
                yield section
    said = padded(question)
    for section in sections:
        title = padded(
            _OPENING.sub("", section.title, 1) if section.title[:1].isdigit() else section.title
        ).strip()
        if title and re.search(
            rf" {title} ({'|'.join(_PARTS)}) | ({'|'.join(_PARTS)}) (?:\w+ )?{title} ", said
        ):
            yield section


def quoted_place(seen: Observation, evidence: Evidence) -> Draft:
    claims: list[Claim] = []
    left = MOST_QUOTED
    sources = [source for source in evidence.load(seen.passages) if source.sentences]
    for source in sources:
        if claims and (left := left - size(source.passage.text)) < 0:
            break
        span = Span(source.passage.document_id, source.sentences[0].start, source.sentences[-1].end)
        claims.append(Claim(source.text_of(span), (span,)))
    if not claims:
        causes = [*(own.what for own in seen.left_out), *(result.caution for result in seen.results)]
        return Draft(missing=" ".join(filter(None, causes)) or "There is no text there.")
    more = f"It goes on: these are the first {len(claims)} of its {len(sources)} passages."
    return Draft(tuple(claims), quoted=True, notes=(more,) if sources[len(claims) :] else ())
