"""What to read of each document: all of it, or its likeliest sentences within a budget."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from hoptrace.domain.columns import Column, Portion, Ranges, StoredCell
from hoptrace.models.budget import raise_if_cancelled
from hoptrace.models.tokens import cautious_tokens, estimate_tokens
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.numbered import numbered
from hoptrace.tools.reviews.likely import Likely, Ranker
from hoptrace.tools.reviews.windows import Reader
from hoptrace.tools.search.search import Search

# In tokens.
CELL_TOKENS = 16  # of a reply
ROW_TOKENS = 30  # for a document's name
CALL_SHARE = 0.14  # of a budget, for the instructions
FIRST_SHARE = 0.62  # of a budget; the rest is for the documents that then are in doubt
BYTES_PER_TOKEN = 3.5  # with the sentences' numbers and headings
LATER = 1.0  # what each further sentence of one document is worth less than the last

Missing = Mapping[str, tuple[Column, ...]]  # by document


@dataclass(frozen=True)
class Planner:
    ledger: Ledger
    search: Search
    room: int  # cautious tokens of text in one call

    def whole(self, missing: Missing, budget: int | None = None) -> list[Portion]:
        """In that order, as far as the budget goes."""
        costs, portions = self.costs(missing), []
        for id, columns in missing.items():
            if budget is None or costs[id] <= budget:
                portions.append(self._whole(Reader(self.ledger, id), columns))
                budget = None if budget is None else budget - costs[id]
        return portions

    def costs(self, missing: Missing) -> dict[str, int]:
        """Of reading each whole."""
        lengths = self.ledger.documents.lengths(missing)
        return {
            id: round((lengths.get(id, 0) / BYTES_PER_TOKEN + _overhead(columns)) / (1 - CALL_SHARE))
            for id, columns in missing.items()
        }

    def first_look(
        self, missing: Missing, budget: int
    ) -> tuple[list[Portion], dict[tuple[str, str], list[Likely]]]:
        """And the sentences that are left for a closer look, by document and column.

        Each document's share shrinks to one sentence before any is left out.
        """
        costs = self.costs(missing)
        if sum(costs.values()) <= budget:
            return self.whole(missing), {}
        short = {id: own for id, own in missing.items() if costs[id] <= budget / len(missing)}
        rankers = {
            column: Ranker(column, self.search) for column in {c for own in missing.values() for c in own}
        }
        likely: dict[tuple[str, str], list[Likely]] = {}
        for id in (id for id in missing if id not in short):
            raise_if_cancelled()
            reader = Reader(self.ledger, id)
            likely |= {(id, column.key): rankers[column].best(reader) for column in missing[id]}
        left = int((budget - sum(costs[id] for id in short)) * (1 - CALL_SHARE))
        taken = _within(likely, {key: own[:1] for key, own in likely.items()}, left, int(left * FIRST_SHARE))
        ranges = {key: tuple(r for line in own for r in line.ranges) for key, own in taken.items()}
        rest = {key: own[len(taken[key]) :] for key, own in likely.items() if key in taken}
        return [*self.whole(short), *self._in_part(ranges, missing)], rest

    def closer_look(
        self, missing: Missing, rest: Mapping[tuple[str, str], Sequence[Likely]], budget: int
    ) -> list[Portion]:
        """The passages of each unsure cell, then the next likeliest sentences of those with no finding."""
        cells: dict[tuple[str, str], StoredCell] = {}
        for column in {column for own in missing.values() for column in own}:
            cells |= {(id, column.key): cell for id, cell in self.ledger.cells.of(column, missing).items()}
        doubted = {
            key: cell
            for key in rest
            if (cell := cells.get(key))
            and cell.reading == "in part"
            and (cell.value is None or cell.value is False)
        }
        again = {}
        for key, cell in doubted.items():
            if cell.spans:
                reader = Reader(self.ledger, key[0])
                around = reader.around(cell.spans)
                tokens = estimate_tokens("".join(reader.text[start:end] for start, end in around))
                again[key] = [Likely(cell.spans[0], around, float("inf"), tokens)]
        left = int(budget * (1 - CALL_SHARE))
        taken = _within({key: [*again.get(key, ()), *rest[key]] for key in doubted}, again, left, left)
        # An earlier doubt must not be settled by sentences that leave it out.
        kept = {key: own for key, own in taken.items() if key not in again or own[0] is again[key][0]}
        return list(
            self._in_part(
                {key: tuple(r for line in own for r in line.ranges) for key, own in kept.items()}, missing
            )
        )

    def _whole(self, reader: Reader, columns: tuple[Column, ...]) -> Portion:
        raise_if_cancelled()
        sizes = [
            ((s.passage.start, s.passage.end), cautious_tokens(numbered([s])[0]) + 2 * len(s.sentences))
            for s in reader.sources(reader.passages)
        ]
        windows = tuple(((own[0][0], own[-1][1]),) for own in self._packed(sizes))
        return Portion(reader.id, reader.text_key, columns, windows, True, sum(size for _, size in sizes))

    def _in_part(self, ranges: Mapping[tuple[str, str], Ranges], missing: Missing) -> Iterator[Portion]:
        for id in dict.fromkeys(id for id, _ in ranges):
            reader, columns = Reader(self.ledger, id), tuple(c for c in missing[id] if (id, c.key) in ranges)
            own = sorted({piece for column in columns for piece in ranges[id, column.key]})
            size = cautious_tokens(reader.window(tuple(own), "").text)
            sizes = [
                (piece, cautious_tokens(reader.window((piece,), "").text) if size > self.room else 0)
                for piece in own
            ]
            yield Portion(id, reader.text_key, columns, tuple(map(tuple, self._packed(sizes))), False, size)

    def _packed(self, sizes: Sequence[tuple[tuple[int, int], int]]) -> list[list[tuple[int, int]]]:
        windows: list[list[tuple[int, int]]] = []
        left = 0
        for piece, size in sizes:
            if not windows or size > left:
                windows.append([])
                left = self.room
            windows[-1].append(piece)
            left -= size
        return windows


def _overhead(columns: Sequence[Column]) -> int:
    return ROW_TOKENS + CELL_TOKENS * len(columns)


def _within(
    likely: Mapping[tuple[str, str], Sequence[Likely]],
    first: Mapping[tuple[str, str], Sequence[Likely]],
    most: int,
    wanted: int,
) -> dict[tuple[str, str], list[Likely]]:
    """The best sentences of all: those in `first` up to `most` tokens, and the others up to `wanted`."""
    taken: dict[tuple[str, str], list[Likely]] = defaultdict(list)
    queue = sorted(
        (place >= len(first.get(key, ())), LATER * place - line.score, place, key)
        for key, own in likely.items()
        for place, line in enumerate(own)
    )
    spent = 0
    for is_later, _, place, key in queue:
        cost = likely[key][place].tokens + (0 if key in taken else ROW_TOKENS + CELL_TOKENS)
        if len(taken.get(key, ())) == place and spent + cost <= (wanted if is_later else most):
            taken[key].append(likely[key][place])
            spent += cost
    return {key: taken[key] for key in likely if key in taken}


def in_batches(portions: Sequence[Portion], room: int, most_cells: int) -> Iterator[tuple[Portion, ...]]:
    """Documents that lack the same columns share a call. One of several windows has a batch to itself."""
    groups: dict[tuple[Column, ...], list[Portion]] = defaultdict(list)
    for portion in portions:
        groups[portion.columns].append(portion)
    for columns, group in groups.items():
        batch: list[Portion] = []
        for portion in group:
            size = sum(own.size + 2 * ROW_TOKENS for own in (*batch, portion))
            if portion.windows[1:]:
                yield (portion,)
            elif batch and (size > room or len(columns) * (len(batch) + 1) > most_cells):
                yield tuple(batch)
                batch = [portion]
            else:
                batch.append(portion)
        if batch:
            yield tuple(batch)
