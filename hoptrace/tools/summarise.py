"""The tool `summarise`: reads a long document part by part, and gives its points with their quotes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from hoptrace.domain.documents import Span
from hoptrace.domain.graph import Row
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.domain.pages import written
from hoptrace.models.budget import Budget, BudgetSpent
from hoptrace.models.chat import BadReply, Chat
from hoptrace.models.replies import PromptTooLong
from hoptrace.models.tokens import cautious_tokens
from hoptrace.prompts import part_summary as prompts
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.evidence.numbered import numbered
from hoptrace.tools.evidence.witness import documents_hop
from hoptrace.tools.library import Library, WrongMove
from hoptrace.tools.read import chosen_part
from hoptrace.tools.tool import Tool

LONGEST_PART = 12_000  # tokens; of a longer one, a few points say too little
MOST_POINTS = 10  # of one part
POINT_TOKENS = 60

_Points = list[tuple[Row, tuple[Span, ...]]]


@dataclass(frozen=True)
class SummariseTool(Tool):
    chat: Chat | None
    budget: Budget
    concurrency: int

    name = "summarise"
    description = "a document too long to read, or its pages, part by part."
    most_uses = 4

    class Arguments(BaseModel):
        model_config = ConfigDict(coerce_numbers_to_str=True)

        documents: list[str]
        pages: str = ""

    def is_open(self, library: Library) -> bool:
        return self.chat is not None and library.ledger.documents.any()

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        assert self.chat is not None
        if len(chosen := library.named(arguments.documents)) != 1:
            raise WrongMove(f"It takes one document, and not {len(chosen)}.", "For several, review them.")
        passages, said = chosen_part(chosen[0], arguments.pages, "", library)
        sources = Evidence(library.ledger).load(passage.id for passage in passages)
        size = self.chat.room(prompts.prompt(library.question, "", MOST_POINTS), prompts.PartReply)
        parts = list(_parts(sources, min(size, LONGEST_PART)))
        most = max(1, min(MOST_POINTS, room // POINT_TOKENS // max(1, len(parts))))
        paid, left = [], self.budget
        for part in parts:
            prompt = prompts.prompt(library.question, numbered(part)[0], most)
            if not left.covers(likely := self.chat.estimate(prompt, prompts.PartReply, prompt.reply_tokens)):
                break
            paid.append(part)
            left = left.less(likely)
        with ThreadPoolExecutor(self.concurrency) as pool:
            calls = [
                pool.submit(copy_context().run, _read, self.chat, library.question, part, most)
                for part in paid
            ]
            replies = [call.result() for call in calls]
        read = {source.passage.id for own, _ in replies for source in own}
        points = [point for _, own in replies for point in own]
        caution = ""
        if unread := [source.passage for source in sources if source.passage.id not in read]:
            pages = written(passage.page for passage in unread if passage.page)
            caution = f"{len(unread)} of the {len(sources)} passages of {chosen[0].name} were not summarised"
            caution += f": pages {pages}." if pages else "."
        hop = documents_hop(
            library.ledger, [chosen[0].id], f"summarise {said}, in {len(paid)} parts", self.name
        )
        table, spans = tuple(row for row, _ in points), tuple(own for _, own in points)
        result = Result(
            (hop,), "list", None, hop.description, table, spans, caution=caution, shows_quotes=False
        )
        return Observation(
            results=(result,), left_out=(LeftOut(caution, "Summarise those next.", False),) if caution else ()
        )


def _parts(sources: Sequence[Source], room: int) -> Iterator[list[Source]]:
    part: list[Source] = []
    left = room
    for source in sources:
        needed = cautious_tokens(numbered([source])[0]) + 3 * len(source.sentences)  # for longer numbers
        if part and needed > left:
            yield part
            part, left = [], room
        part.append(source)
        left -= needed
    if part:
        yield part


def _read(chat: Chat, purpose: str, part: Sequence[Source], most: int) -> tuple[Sequence[Source], _Points]:
    """What was read of the part, and its points. A point with no sentence behind it is no evidence."""
    text, spans = numbered(part)
    try:
        reply = chat.ask(prompts.prompt(purpose, text, most), prompts.PartReply)
    except PromptTooLong:
        halves = (part[: len(part) // 2], part[len(part) // 2 :]) if part[1:] else ()
        replies = [_read(chat, purpose, half, max(1, most // 2)) for half in halves]
        return [s for own, _ in replies for s in own], [point for _, own in replies for point in own]
    except (BudgetSpent, BadReply):
        return [], []
    pages = {span: source.passage.page for source in part for span in source.sentences}
    points: _Points = []
    for point in filter(None, reply.points):
        if quotes := tuple(spans[n - 1] for n in point.sentences[:3] if 0 < n <= len(spans)):
            points.append(({"point": point.text, "page": pages[quotes[0]]}, quotes))
    return part, points
