"""The part of a passage that the reranker reads. Its time goes by the token."""

from collections.abc import Callable, Sequence

from hoptrace.text.words import size

LONGEST_EXCERPT = 400  # characters, unless one sentence is longer
LONGEST_HEADING = 120


def excerpt(sentences: Sequence[str], coverage: Callable[[str], float]) -> str:
    """The sentences that hold most of the question, in their own order."""
    room = LONGEST_EXCERPT
    chosen: list[int] = []
    for at in sorted(range(len(sentences)), key=lambda at: -coverage(sentences[at])):
        if (room := room - size(sentences[at])) < 0 and chosen:
            break
        chosen.append(at)
    return " ".join(sentences[at] for at in sorted(chosen))
