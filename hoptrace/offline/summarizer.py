"""The summarizer's stand-in."""

from collections.abc import Sequence

from hoptrace.domain.communities import Brief, Community, Summary
from hoptrace.tools.communities.summary_input import SummaryInputs

WORDS = 150


class LocalSummarizer:
    """Extractive: the keywords are the name, and the most central sentences the text. Nothing is stored."""

    def summarise(self, communities: Sequence[Community], inputs: SummaryInputs) -> list[Summary]:
        return [_extract(inputs.brief(community).brief) for community in communities]


def _extract(brief: Brief) -> Summary:
    points, room = [], WORDS
    for point in brief.points:
        if room > 0:
            points.append(point)
            room -= len(point.text.split())
    text = " ".join(point.text if point.span else f"{point.text}." for point in points)
    return Summary(", ".join(brief.keywords[:3]), brief.themes, text, tuple(points))
