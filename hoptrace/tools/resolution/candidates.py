"""Blocking and candidate pairs for entity resolution, with the similarity rule that matched each."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property

from rapidfuzz.distance import OSA

from hoptrace.domain.resolution import SHORT_FORM, SHORT_NAME, UNTOLD, Pair, Sense
from hoptrace.text.words import stem
from hoptrace.tools.resolution import sketches
from hoptrace.tools.resolution.keys import acronyms, core_words, is_local, key_words, numerals
from hoptrace.tools.resolution.senses import conflict

# Larger blocks are skipped: sharing so common a key is no evidence of a match.
LARGEST_BLOCK = 60
# The minimum length for typo matching. In a shorter name, one edit usually gives a different name.
SHORTEST_MISSPELT = 9


class _Kind(IntEnum):
    ANY = 0
    SHORT = 1
    INITIAL = 2
    SPELLING = 3
    SEMANTIC = 4


_KINDS = len(_Kind)


class Candidate:
    """A sense, with the parts of its name worked out once."""

    def __init__(self, sense: Sense, sketch: bytes | None = None) -> None:
        self.sense = sense
        self.sketch = int.from_bytes(sketch or b"")  # 0 for a proper name
        self.core = core_words(sense.key)
        self.acronyms = acronyms(sense.key)
        # Looked up among other names' acronyms. Only an all-capitals spelling counts as an acronym.
        self.letters = sense.key if any(name.isupper() for name in sense.spellings) else None
        self.is_short = bool(self.letters) or len(self.core) == 1
        self.stems = " ".join(sorted(map(stem, self.core) if sketch else self.core))
        self.joined = "".join(self.core)

    @cached_property
    def numerals(self) -> list[str]:
        return numerals(self.sense.key)

    @cached_property
    def documents(self) -> frozenset[str]:
        return frozenset(self.sense.documents)

    @cached_property
    def blocks(self) -> tuple[int, ...]:
        """Blocking keys: only senses that share one are compared. A hash collision costs one comparison."""
        named = [(_Kind.ANY, key) for key in (self.sense.key, *self.sense.claims)]
        if not is_local(self.sense.key):
            named += [(kind, f"{self.sense.type}:{text}") for kind, text in self._blocks_within_type()]
        return tuple({zlib.crc32(text.encode()) * _KINDS + kind for kind, text in named})

    def prefilter(self, block: int, members: Sequence["Candidate"]) -> Sequence["Candidate"]:
        """A fast, symmetric pre-filter, using the kind of similarity that the block is for."""
        first, joined = self.core[0], self.joined
        match block % _KINDS:
            case _Kind.SHORT:
                return members if self.is_short else [other for other in members if other.is_short]
            case _Kind.INITIAL:
                return [o for o in members if o.core[0].startswith(first) or first.startswith(o.core[0])]
            case _Kind.SPELLING:
                return [other for other in members if OSA.distance(joined, other.joined) <= 1]
            case _Kind.SEMANTIC:
                return self.semantically_similar(members)
        return members

    def semantically_similar(self, others: Iterable["Candidate"]) -> list["Candidate"]:
        own, most = self.sketch, sketches.MAX_HAMMING_DISTANCE
        return [other for other in others if (own ^ other.sketch).bit_count() <= most]

    def _blocks_within_type(self) -> Iterator[tuple[_Kind, str]]:
        core, joined = self.core, self.joined
        yield _Kind.ANY, joined
        yield _Kind.ANY, self.stems
        if " of " in self.sense.key and len(before_of := core_words(self.sense.key.partition(" of ")[0])) > 1:
            yield _Kind.ANY, "".join(before_of)
        for document in self.sense.documents:
            yield _Kind.ANY, f"{document}:{core[0]}"
            yield _Kind.ANY, f"{document}:{core[-1]}"
        yield from ((_Kind.SHORT, letters) for letters in (*self.acronyms, self.letters) if letters)
        if not self.sketch:
            yield from ((_Kind.SHORT, f"word {word}") for word in (core[0], core[-1]))
        if len(core) > 1:
            yield _Kind.INITIAL, f"{core[0][0]} {core[-1]}"
        if len(joined) >= SHORTEST_MISSPELT:
            # A single typo leaves either the prefix or the suffix intact.
            yield _Kind.SPELLING, f"{joined[:5]}-"
            yield _Kind.SPELLING, f"-{joined[-4:]}"
        if self.sketch:
            yield from ((_Kind.SEMANTIC, band) for band in sketches.bands(self.sketch))


def pairs_of(one: Candidate, block_members: Collection[Candidate]) -> Iterator[Pair]:
    """The candidate pairs of `one`. Symmetric: either sense gives the same pair and reason."""
    for other in block_members:
        a, b = one.sense, other.sense
        if a.kept_apart or b.kept_apart or (a.marks and conflict(a.marks, b.marks)):
            continue
        if UNTOLD in a.marks and UNTOLD in b.marks:  # each is compared with those that are told apart
            continue
        first, second = (a.id, b.id) if a.id < b.id else (b.id, a.id)
        if a.type != b.type:
            if a.key == b.key:
                yield Pair(first, second, "equal name, other type")
        elif a.key in b.claims or b.key in a.claims:
            clear = _clear_alias(one, other, [one, *block_members]) or _clear_alias(
                other, one, [one, *block_members]
            )
            if clear or one.numerals == other.numerals or not (one.numerals and other.numerals):
                yield Pair(first, second, "stated alias", clear)
        elif (reason := _similarity_reason(one, other)) and one.numerals == other.numerals:
            yield Pair(first, second, reason)


def _clear_alias(claimant: Candidate, holder: Candidate, nearby: Sequence[Candidate]) -> bool:
    """Whether the text gives `holder`'s name as an alias of `claimant`, and of nobody else."""
    key, type = holder.sense.key, holder.sense.type
    if key not in claimant.sense.claims:
        return False
    if claimant.numerals and holder.numerals and claimant.numerals != holder.numerals:
        return False
    rivals = [c for c in nearby if c.sense.type == type and (key == c.sense.key or key in c.sense.claims)]
    # "Smith" stands for John Smith only in the documents that speak of John Smith.
    is_short = len(key_words(key)) == 1 and holder.letters not in claimant.acronyms
    return len(rivals) == 2 and (not is_short or holder.documents <= claimant.documents)


def _similarity_reason(a: Candidate, b: Candidate) -> str | None:
    if a.sense.key == b.sense.key:
        return "equal name"
    if is_local(a.sense.key) or is_local(b.sense.key):
        return None
    if _abbreviates(a, b) or _abbreviates(b, a):
        return "acronym"
    if a.stems == b.stems or a.joined == b.joined:
        return "same words"
    # A cheap check that skips the slower ones for nearly all pairs.
    shares_an_end = a.core[-1] == b.core[-1] or a.core[0] == b.core[0]
    if shares_an_end and (_shortens(a, b) or _shortens(b, a)):
        return SHORT_FORM
    if shares_an_end and not a.sketch and (len(a.core) == 1) != (len(b.core) == 1):
        return SHORT_NAME
    length = min(len(a.joined), len(b.joined))
    if length >= SHORTEST_MISSPELT and OSA.distance(a.joined, b.joined, score_cutoff=1) <= 1:
        return "similar spelling"
    if a.sketch and b.sketch and length > 3 and a.semantically_similar([b]):
        return "similar meaning"
    if a.sense.claims and any(" " in key and key in b.sense.claims for key in a.sense.claims):
        return "shared alias"
    return None


def _abbreviates(short: Candidate, long: Candidate) -> bool:
    if short.letters is None or short.letters not in long.acronyms:
        return False
    # A two-letter acronym without dots is too ambiguous for a model call, unless one document has both.
    is_distinctive = len(short.letters) > 2 or any("." in name for name in short.sense.spellings)
    return is_distinctive or not short.documents.isdisjoint(long.documents)


def _shortens(short: Candidate, long: Candidate) -> bool:
    """Whether `short` is `long` less some words, or with initials for its first ones."""
    if len(short.core) > len(long.core):
        return False
    if len(short.core) == 1:
        return short.core[0] in (long.core[0], long.core[-1]) and short.documents <= long.documents
    if short.core[-1] != long.core[-1]:
        return short.core == long.core[: len(short.core)] and (
            long.sense.key.startswith(f"{short.sense.key} of ") or short.documents <= long.documents
        )
    if short.core[0][0] != long.core[0][0]:
        return short.core == long.core[-len(short.core) :] and short.documents <= long.documents
    rest = iter(long.core[:-1])
    return all(any(word.startswith(part) for word in rest) for part in short.core[:-1])
