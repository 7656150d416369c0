"""Takes the numbers out of the margin of court papers, bills and manuscripts."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from hoptrace.ingest.formats.pdf_lines import Line

FEWEST = 4


def without_line_numbers(lines: list[Line]) -> list[Line]:
    """They count evenly, left of all text. Unlike a list's, they cut sentences or stand by empty lines."""
    numbered = [line for line in lines if line.pieces[0].text.isdecimal() and len(line.pieces[0].text) < 5]
    if len(numbered) < FEWEST:
        return lines
    edge = min(line.pieces[0].right for line in numbered) + numbered[0].size
    numbered = sorted((x for x in numbered if x.pieces[0].right < edge), key=lambda line: -line.baseline)
    steps = Counter(int(b.pieces[0].text) - int(a.pieces[0].text) for a, b in pairwise(numbered))
    if len(numbered) < FEWEST or max(steps[1], steps[5]) < 0.85 * steps.total():
        return lines
    own = set(map(id, numbered))
    rest = [_less_number(line) if id(line) in own else line for line in lines]
    kept = [line for line in rest if line]
    top, bottom = numbered[0].baseline + 2, numbered[-1].baseline - 2
    beside = [line for line in kept if bottom < line.baseline < top]
    if not beside or any(line.left < numbered[0].pieces[0].right for line in beside):
        return lines
    drops = [above.baseline - below.baseline for above, below in pairwise(numbered)]
    is_prose = sum(len(line.pieces) > 1 for line in beside) * 3 < len(beside)
    starts = [x for x in beside if any(abs(x.baseline - n.baseline) < x.size / 2 for n in numbered)]
    cut = sum(
        b.text[0].islower() and len(a.text) > 30 and a.text[-1] not in ".;" for a, b in pairwise(starts)
    )
    is_ruler = len(numbered) >= 20 and max(drops) < min(drops) * 1.2 and len(starts) < len(numbered)
    return kept if is_ruler or (is_prose and cut * 4 >= len(starts) > 1) else lines


def _less_number(line: Line) -> Line | None:
    pieces = line.pieces[1:]
    text = " ".join(piece.text for piece in pieces)
    return replace(line, text=text, left=pieces[0].left, pieces=pieces) if pieces else None
