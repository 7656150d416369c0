"""Paragraphs and sentences, as offsets."""

import re
from collections.abc import Iterator

from hoptrace.text.words import STOP_WORDS, size

Offsets = tuple[int, int]

LONGEST_SENTENCE = 900
LONGEST_WRAPPED_LINE = 130

ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof st mt jr sr gen col lt sgt capt cpt maj adm gov sen rep rev hon fr vs no nos
    vol pp fig figs eq sec art ch cf ca approx est inc ltd co corp bros ft dept op jan feb mar apr jun
    jul aug sep sept oct nov dec messrs mme al""".split()  # noqa: SIM905
)
_FENCE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_PARAGRAPH_END = re.compile(r"\n[ \t\u3000]*\n\s*|(?<=[.!?。！？”」\"])[ \t]*\n")
# A heading, list item, table row or link definition starts a sentence whatever came before.
_LINE_BREAK = re.compile(
    r"\n(?=[ \t>]*(?:[-*+•◦▪] |\d{1,3}[.)] |#{1,6} |\||\[[^\]\n]+\]: ))|^#{1,6} .*\n", re.MULTILINE
)
# In an indented list with no marks, such as an organisation chart, each short line is an item.
_BARE_ITEM = re.compile(
    r"^(?:[ \t]{1,40}[^\n]{0,49}[^\s,]\n(?=[A-Z])|[ \t]{0,40}[^\n]{0,49}[^\s,]\n(?=[ \t]+[A-Z]))",
    re.MULTILINE,
)
_STOP = re.compile(r"[.!?]+[\"'”’)\]*_]*(?=\s+[\"'“‘(\[*_`]*(\w+))|[。！？]+[”’」』）]*")
_LAST_WORD = re.compile(r"[\w.]*$")
_ADDRESS = re.compile(
    r"""(?:\[[^\]^\n][^\]\n]*\]:\s*\S*[/.#]\S*(?:\s+["'(].*["')])?\s*|(?:[-*+] )?<?https?://[!-~]+\s*)"""
)


def is_address(sentence: str) -> bool:
    """A link definition or a bare URL, which states nothing."""
    return all(_ADDRESS.fullmatch(line.strip()) for line in sentence.split("\n"))


def trimmed(text: str, start: int, end: int) -> Offsets:
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def paragraphs(text: str, start: int, end: int) -> Iterator[list[Offsets]]:
    """The sentences of each paragraph. A block of code is one paragraph and one sentence."""
    for fence in _FENCE.finditer(text, start, end):
        yield from _prose(text, start, fence.start())
        yield list(_bounded(text, *fence.span()))
        start = fence.end()
    yield from _prose(text, start, end)


def _prose(text: str, start: int, end: int) -> Iterator[list[Offsets]]:
    for gap in _PARAGRAPH_END.finditer(text, start, end):
        if gap.group().count("\n") == 1:
            line = text[max(start, text.rfind("\n", start, gap.start())) : gap.start()]
            if size(line) <= LONGEST_WRAPPED_LINE and not text.startswith("\u3000", gap.end()):
                continue
        if found := sentences(text, start, gap.start()):
            yield found
        start = gap.end()
    if found := sentences(text, start, end):
        yield found


def sentences(text: str, start: int, end: int) -> list[Offsets]:
    cuts = {line.end() for rule in (_LINE_BREAK, _BARE_ITEM) for line in rule.finditer(text, start, end)}
    cuts |= {stop.end() for stop in _STOP.finditer(text, start, end) if _ends_sentence(text, stop, start)}
    edges = [start, *sorted(cuts), end]
    return [piece for at in range(len(edges) - 1) for piece in _bounded(text, edges[at], edges[at + 1])]


def _ends_sentence(text: str, stop: re.Match[str], start: int) -> bool:
    following = stop.group(1)
    if following is None:
        return True
    in_code = "`" in text[stop.end() : stop.start(1)]
    if following[0].islower() and not in_code:
        return False
    if stop.group() != ".":
        return True
    before = text[max(start, stop.start() - 12) : stop.start()]
    word = (_LAST_WORD.search(before) or [""])[0]
    if word.isdigit():  # not the number of a list item
        return before.removesuffix(word).rstrip(" #")[-1:] not in ("", "\n")
    is_initial = len(word.rpartition(".")[2]) == 1 and word[-1].isalpha()
    if is_initial or word.lower() in ABBREVIATIONS:
        return (
            len(following) > 1 and following.lower() in STOP_WORDS and word not in ("vs", "v", "e.g", "i.e")
        )
    return True


def _bounded(text: str, start: int, end: int) -> Iterator[Offsets]:
    """Cuts an overlong sentence at the best break that it has."""
    start, end = trimmed(text, start, end)
    while start < end:
        window = text[start : min(end, start + LONGEST_SENTENCE)]
        reach = min(len(window), len(window) * LONGEST_SENTENCE // size(window))
        cut = end
        if start + reach < end:
            breaks = (text.rfind(mark, start + reach // 3, start + reach) for mark in "\n;；,， ")
            cut = next((at + 1 for at in breaks if at >= 0), start + reach)
        first, last = trimmed(text, start, cut)
        if first < last:
            yield first, last
        start = cut
