"""The tool `outline`: the top of a document's tree of sections, or one branch of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pydantic import BaseModel
from rapidfuzz import fuzz, process, utils

from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.domain.outline import OutlineSection
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.words import padded
from hoptrace.tools.evidence.witness import documents_hop
from hoptrace.tools.library import Library, WrongMove
from hoptrace.tools.tool import Tool

AT_THE_TOP, IN_A_BRANCH = 40, 60  # entries; deeper levels are added while they fit
MOST_ENTRIES = 150  # of one level
LONGEST_TITLE = 80
MOST_DOCUMENTS = 4


@dataclass(frozen=True)
class OutlineTool(Tool):
    name = "outline"
    description = "a document's sections and their pages; text opens one that is marked +."

    class Arguments(BaseModel):
        documents: list[str]
        text: str = ""

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        chosen, results = library.named(arguments.documents), []
        for item in chosen[:MOST_DOCUMENTS]:
            said = f"the outline of {item.name}" + (f", under “{arguments.text}”" if arguments.text else "")
            hop = documents_hop(library.ledger, [item.id], said, self.name)
            results.append(
                Result((hop,), heading=f"{said}\n{describe_outline(item, library, arguments.text)}", table=())
            )
        rest = LeftOut(
            f"Only {MOST_DOCUMENTS} of the {len(chosen)} outlines are shown.", "Name the others.", False
        )
        return Observation(results=tuple(results), left_out=(rest,) if chosen[MOST_DOCUMENTS:] else ())


def describe_outline(item: Listing, library: Library, branch: str = "") -> str:
    sections = library.ledger.outlines.of(item.id)
    if branch:
        top = sections_named(branch, sections, item)[0]
        sections = [own for own in sections if top.start <= own.start < top.end and own.level > top.level]
    if not sections:
        return "It has no sections."
    shown = visible(sections, IN_A_BRANCH if branch else AT_THE_TOP)
    least, held = min(own.level for own in sections), set(shown)
    closed = {own for own, after in pairwise(sections) if after not in held and after.level > own.level}
    lines = [" " * (own.level - least) + _entry(own, own in closed) for own in shown[:MOST_ENTRIES]]
    more = [f"({len(shown) - MOST_ENTRIES} more are not shown: use find.)"] if shown[MOST_ENTRIES:] else []
    return "\n".join([*lines, *more])


def visible(sections: Sequence[OutlineSection], most: int) -> list[OutlineSection]:
    """The outermost level, and each further one that leaves at most `most` entries."""
    levels = sorted({own.level for own in sections})
    fitting = [level for level in levels if sum(own.level <= level for own in sections) <= most]
    return [own for own in sections if own.level <= max(fitting, default=levels[0])]


def sections_named(title: str, sections: Sequence[OutlineSection], item: Listing) -> list[OutlineSection]:
    """Those with that title; failing that, whose title starts with it; failing that, holds it."""
    wanted = padded(title)
    for fits in (str.__eq__, str.startswith, str.__contains__):
        found = [
            own
            for own in sections
            if fits(padded(own.title), wanted) or padded(own.title[:LONGEST_TITLE]) == wanted
        ]
        if found and wanted.strip():
            return [own for own in found if not any(o.start < own.start < o.end for o in found)]
    titles = list(dict.fromkeys(own.title[:LONGEST_TITLE] for own in sections))
    near = process.extract(title, titles, scorer=fuzz.WRatio, processor=utils.default_process, limit=4)
    nearest = f"The nearest: {'; '.join(other for other, *_ in near)}" if near else "It has none."
    raise WrongMove(f"{item.name} has no section “{title}”.", nearest)


def _entry(section: OutlineSection, is_closed: bool) -> str:
    pages = "-".join(map(str, dict.fromkeys(filter(None, (section.page, section.last_page)))))
    title = " ".join(section.title[:LONGEST_TITLE].split())
    return f"{'+' if is_closed else '-'} {title}{pages and f' p{pages}'}"
