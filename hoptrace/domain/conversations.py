"""A thread's questions and their whole answers, kept so that they can be read again."""

from dataclasses import dataclass, field

from hoptrace.domain.answers import Answer
from hoptrace.domain.reports import Progress

LONGEST_TITLE = 120


@dataclass(frozen=True, slots=True)
class Choice:
    """Documents that are named or lie in one of the folders, and have that metadata. Empty means all."""

    documents: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    where: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str  # as it was typed
    answer: Answer
    seconds: float = 0.0
    steps: list[Progress] = field(default_factory=list)
    choice: Choice = Choice()
    names: dict[str, str] = field(default_factory=dict)  # of the choice's documents and folders
    as_of: str | None = None
    removals: int | None = (
        None  # the workspace's count back then, where only its text is known and not its sources
    )
