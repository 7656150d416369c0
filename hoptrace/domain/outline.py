"""A document's sections, nested, with their pages."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class OutlineSection:
    """`start` and `end` hold the whole section, with its subsections."""

    title: str
    level: int  # from 1, with no gaps
    start: int
    end: int
    page: int | None
    last_page: int | None
