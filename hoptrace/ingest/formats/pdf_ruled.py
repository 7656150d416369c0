"""Tables whose cells are drawn. Their lines give the columns, the merged cells and the wrapped text."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from statistics import median

from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.pdf_columns import Extent, columns_of
from hoptrace.ingest.formats.pdf_drawing import SNAP, Drawing, Rule
from hoptrace.ingest.formats.pdf_layout import with_whole_lines
from hoptrace.ingest.formats.pdf_lines import Line, Piece, RuledTable
from hoptrace.ingest.formats.pdf_tables import is_figure, joined, rows_of, with_signs_attached
from hoptrace.ingest.table_headers import count_header_rows, count_titles

MAX_PLACES = 20_000  # a finer grid is graph paper
MAX_CELL_LINES = 30  # a longer cell is a frame around the page's text

Place = tuple[int, int]  # row and column


def with_ruled_tables(lines: list[Line], drawing: Drawing) -> list[Line]:
    """Each table becomes one line, in the place of its first."""
    for level, upright in _frames(drawing.level, drawing.upright):
        grid = _Grid(level, upright)
        if min(len(grid.xs), len(grid.ys)) < 3 or len(grid.xs) * len(grid.ys) > MAX_PLACES:
            continue
        parts = [_parted(line, grid) for line in lines]
        inside = [own for own, _ in parts if own]
        if not inside or not (table := _table(grid, inside, lines)):
            continue
        text = " ".join(line.text for line in inside)
        whole = Piece(text, grid.xs[0], grid.xs[-1])
        size = inside[0].size
        first = next(at for at, (own, _) in enumerate(parts) if own)
        rest = [other for _, other in parts]
        rest.insert(first, Line(text, *whole[1:], grid.ys[-1] - size, size, (whole,), table=table))
        lines = [line for line in rest if line]
    # Sideways text outside a table is a stamp, or the label of a chart. It must not cut a sentence.
    return sorted(lines, key=lambda line: line.is_sideways)


def _frames(level: list[Rule], upright: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The sets of lines that touch each other, the smallest first: a table may stand in a frame."""
    heights = [rule.at for rule in level]
    frames: list[tuple[set[Rule], list[Rule]]] = []
    for post in upright:
        near = level[bisect_left(heights, post.start - SNAP) : bisect_right(heights, post.end + SNAP)]
        met, posts = {rule for rule in near if rule.start - SNAP <= post.at <= rule.end + SNAP}, [post]
        if not met:
            continue
        for frame in [frame for frame in frames if not met.isdisjoint(frame[0])]:
            frames.remove(frame)
            met, posts = met | frame[0], posts + frame[1]
        frames.append((met, posts))
    found = [(sorted(met), sorted(posts)) for met, posts in frames if len(met) > 1]
    return sorted(found, key=lambda frame: frame[0][-1].at - frame[0][0].at)


class _Grid:
    def __init__(self, level: list[Rule], upright: list[Rule]) -> None:
        self._level, self._upright = level, upright
        self.xs, self.ys = _stops(upright, level), _stops(level, upright)

    def holds(self, piece: Piece, line: Line) -> bool:
        return self.ys[0] < _middle(line) < self.ys[-1] and self.xs[0] < _centre(piece) < self.xs[-1]

    def place(self, piece: Piece, line: Line) -> Place:
        return len(self.ys) - 1 - bisect_left(self.ys, _middle(line)), bisect_left(
            self.xs, _centre(piece)
        ) - 1

    def count_short_posts(self) -> int:
        """Of the `xs`, those at which lines run for only a small part of the height."""
        lengths = (sum(r.end - r.start for r in self._upright if abs(r.at - x) <= 2 * SNAP) for x in self.xs)
        return sum(length < (self.ys[-1] - self.ys[0]) / 4 for length in lengths)

    def cells(self) -> dict[Place, Place]:
        """For each place, the top left one of its cell."""
        xs, ys = self.xs, self.ys[::-1]
        posts = [[rule for rule in self._upright if abs(rule.at - x) <= 2 * SNAP] for x in xs]
        beams = [[rule for rule in self._level if abs(rule.at - y) <= 2 * SNAP] for y in ys]
        owners: dict[Place, Place] = {}
        for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
            x, y = (xs[column] + xs[column + 1]) / 2, (ys[row] + ys[row + 1]) / 2
            owner = row, column
            if column and not any(rule.start < y < rule.end for rule in posts[column]):
                owner = owners[row, column - 1]
            elif row and not any(rule.start < x < rule.end for rule in beams[row]):
                above = owners[row - 1, column]
                owner = above if above[1] == column else owner
            owners[row, column] = owner
        return owners


def _stops(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Where the lines stand. With no outer frame, the table ends where the lines across it do."""
    stops: list[float] = []
    ends = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    for at in sorted([*(rule.at for rule in rules), *ends]):
        if not stops or at - stops[-1] > 2 * SNAP:
            stops.append(at)
    return stops


def _middle(line: Line) -> float:
    return line.baseline + line.size * 0.3


def _centre(piece: Piece) -> float:
    return (piece.left + piece.right) / 2


def _with_pieces(line: Line, pieces: list[Piece]) -> Line:
    if len(pieces) == len(line.pieces):
        return line
    text, is_broken = " ".join(p.text for p in pieces), line.is_broken and pieces[-1] is line.pieces[-1]
    left, right = pieces[0].left, pieces[-1].right
    return replace(line, text=text, left=left, right=right, pieces=tuple(pieces), is_broken=is_broken)


def _parted(line: Line, grid: _Grid) -> tuple[Line | None, Line | None]:
    """What of a line is in the grid, and what is not."""
    own = [piece for piece in line.pieces if grid.holds(piece, line)]
    other = [piece for piece in line.pieces if piece not in own]
    return _with_pieces(line, own) if own else None, _with_pieces(line, other) if other else None


def _table(grid: _Grid, inside: list[Line], page: list[Line]) -> RuledTable | None:
    """None if the lines are a chart's or a frame's, or leave the columns to the gaps."""
    if any(line.table for line in inside):
        return None
    owners = grid.cells()
    held = _held(grid, owners, inside)
    if listed := {owner for owner, lines in held.items() if _is_list(grid, owner, owners, lines)}:
        owners = {place: (place[0], own[1]) if own in listed else own for place, own in owners.items()}
        held = _held(grid, owners, inside)
    if _is_chart(grid, held):
        return None
    if parted := {p: o for own, lines in held.items() for p, o in _unmerged(grid, own, owners, lines)}:
        owners |= parted
        held = _held(grid, owners, inside)
    used_rows, used_columns = {row for row, _ in held}, {column for _, column in held}
    cells = {owner for owner in owners.values() if owner[0] in used_rows and owner[1] in used_columns}
    crowded = sum(_has_columns(line) for lines in held.values() for line in lines)
    if min(len(used_rows), len(used_columns)) < 2 or len(held) < max(4, len(cells) / 5):
        return None
    if crowded > max(1, len(used_rows) / 5):
        return None
    found = [(row, indent) for row, indent in _rows(grid, owners, held) if any(cell.text for cell in row)]
    rows = [row for row, _ in found]
    if any(_is_frame(lines) for lines in held.values()) and len(rows) < 2 * len(grid.ys):
        return None
    light = {row for (row, _), lines in held.items() if not all(line.is_bold for line in lines)}
    has_bold_top = bool(light) and min(used_rows) not in light
    over = [len(line.pieces) for line in page if 0 < line.baseline - grid.ys[-1] < 1.5 * line.size]
    is_headless = max(over, default=0) > 1 and not count_header_rows(rows[count_titles(rows) :])
    if not has_bold_top and (is_headless or sum(over) >= max(3, len(used_columns))):
        return None  # its header stands over the frame
    return RuledTable(rows, grid.xs, has_bold_top, [indent for _, indent in found])


def _held(grid: _Grid, owners: dict[Place, Place], inside: list[Line]) -> dict[Place, list[Line]]:
    """The lines of each cell."""
    held: dict[Place, list[Line]] = defaultdict(list)
    for line in inside:
        parts: dict[Place, list[Piece]] = defaultdict(list)
        for piece in line.pieces:
            parts[owners[grid.place(piece, line)]].append(piece)
        for owner, pieces in parts.items():
            held[owner].append(_with_pieces(line, pieces))
    return {owner: _in_order(lines) for owner, lines in held.items()}


def _is_chart(grid: _Grid, held: dict[Place, list[Line]]) -> bool:
    """Each bar ends at a place of its own, and has a figure beside it."""
    if len(grid.xs) < max(6, len(held) / 2) or grid.count_short_posts() * 3 < len(grid.xs) * 2:
        return False
    return sum(is_figure(lines[0].text) for lines in held.values()) * 3 > len(held) * 2


def _unmerged(
    grid: _Grid, owner: Place, owners: dict[Place, Place], lines: list[Line]
) -> Iterator[tuple[Place, Place]]:
    """Words far apart in a wide cell are cells with no line between them: the new owner of each place."""
    row, first = owner
    if not first or owners.get((row, first + 1)) != owner or owners.get((row + 1, first)) == owner:
        return
    parts = columns_of(piece for line in lines for piece in line.pieces)
    if len(parts) < 2 or any(b.left - a.right < 2 * lines[0].size for a, b in pairwise(parts)):
        return
    columns = [at for at in range(first, len(grid.xs) - 1) if owners[row, at] == owner]
    middles = [bisect_left(grid.xs, sum(part) / 2) - 1 for part in parts]
    width, rest = divmod(len(columns), len(parts))
    if not rest and all((middle - first) // width == at for at, middle in enumerate(middles)):
        yield from (((row, at), (row, at - (at - first) % width)) for at in columns)


def _is_list(grid: _Grid, owner: Place, owners: dict[Place, Place], lines: list[Line]) -> bool:
    """Whether a tall cell is only a column with no lines across it: each row has its own words there."""
    if len(lines) < 3 or sum(line.text[0].islower() for line in lines) * 4 > len(lines):
        return False
    rows = {grid.place(line.pieces[0], line)[0] for line in lines}
    covered = {row for (row, _), own in owners.items() if own == owner}
    return len(rows) > 2 and len(rows) > 0.8 * len(covered) and len(lines) < 1.5 * len(rows)


def _in_order(lines: list[Line]) -> list[Line]:
    whole = with_whole_lines(lines) if len(lines) > 1 else lines
    if not any(line.is_sideways for line in whole):
        whole = sorted(whole, key=lambda line: -round(line.baseline / lines[0].size * 2))
    return [with_signs_attached(line) for line in whole]


def _has_columns(line: Line) -> bool:
    return any(is_figure(piece.text) for piece in line.pieces[1:])


def _is_frame(lines: list[Line]) -> bool:
    return len(lines) > MAX_CELL_LINES


def _rows(
    grid: _Grid, owners: dict[Place, Place], held: dict[Place, list[Line]]
) -> Iterator[tuple[list[Cell], float]]:
    """The cells of each row, and its indent in type sizes."""
    size = median(lines[0].size for lines in held.values())
    cells = {owner: Cell(_text(held.get(owner, []))) for owner in set(owners.values())}
    columns = [Extent(*pair) for pair in pairwise(grid.xs)]
    for row in range(len(grid.ys) - 1):
        own = [owners[row, column] for column in range(len(columns))]
        band = [held[owner] for owner in dict.fromkeys(own) if owner in held and owner[0] == row]
        if not _is_many_rows(band):
            left = held[own[0]][0].left if own[0] in held else grid.xs[1]
            yield [cells[owner] for owner in own], left / size
            continue
        lines = [line for lines in band for line in lines]
        for texts, indent in rows_of(lines, columns, columns[0].right):
            parted = [cells[o] if o[0] < row else Cell(text) for o, text in zip(own, texts, strict=True)]
            yield parted, indent * lines[0].size / size


def _is_many_rows(band: list[list[Line]]) -> bool:
    """Whether figures stand one under another, each beside its own label, with no line between them."""
    if len(band) < 2:
        return False
    stacks = [[x for x in lines if is_figure(x.text) and x.text[0] != "("] for lines in band]
    beside = [len(lines) for lines in band]
    return any(
        len(stack) > 1 and len(stack) * 2 > beside[at] and beside[at == 0] >= len(stack)
        for at, stack in enumerate(stacks)
    )


def _text(lines: list[Line]) -> str:
    text = ""
    for line in lines:
        text = joined(text, " ".join(piece.text for piece in line.pieces) + "-" * line.is_broken)
    return text
