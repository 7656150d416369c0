"""What an agent is told: the question, the tools that are open, and the memory of the passes so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hoptrace.domain.answers import Mode
from hoptrace.domain.drafts import Claim, Draft
from hoptrace.domain.plans import Turn
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.library import Library
from hoptrace.tools.tool import Tool


@dataclass(frozen=True)
class Briefing:
    question: str
    library: Library
    evidence: Evidence
    mode: Mode = "reject"
    tools: Sequence[Tool] = ()  # those that are open
    round: int = 1
    passes_left: int = 0  # after this one
    history: Sequence[Turn] = ()
    last_answer: Sequence[Claim] = ()  # of the last turn, where its evidence is still at hand
    kept: Sequence[str] = ()
    standing: Sequence[Claim] = ()
    fallen: Sequence[str] = ()
    instructions: str = ""  # the user's, on tone, language or form
    step_answers: dict[int, Draft] = field(default_factory=dict)  # by the number of their move
    is_step: bool = False  # the question is that of one move, and a later move waits for its answer

    @property
    def tools_offered(self) -> Sequence[Tool]:
        """To the answerer: in its last pass too, so that the fixed part of its prompt stays the same."""
        return self.tools if self.passes_left or self.round > 1 else ()

    @property
    def dated_question(self) -> str:
        day = self.library.as_of
        return self.question + (
            f" (As things stood on {day}: nothing that happened later counts.)" if day else ""
        )

    @cached_property
    def hints(self) -> str:
        return "\n".join(filter(None, (tool.hint(self.library, self.evidence) for tool in self.tools)))

    def lines_of(self, claims: Sequence[Claim]) -> list[str]:
        """Each with the ids that it cites."""
        return [f"{claim.text} {' '.join(self.evidence.ids_of(claim))}" for claim in claims]
