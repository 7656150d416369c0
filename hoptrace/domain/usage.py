"""What chat calls cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Work = Literal["asking", "indexing"]


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_hits: int = 0
    cost: float | None = None  # US dollars; None where no price is known
    by_agent: dict[str, "Usage"] = field(default_factory=dict)
    bad_replies: int = 0  # calls whose reply was unusable, whether or not a later try made up for it
    unpriced_calls: int = 0  # calls that `cost` leaves out, since their model has no known price

    def __post_init__(self) -> None:
        if self.cost is None:
            object.__setattr__(self, "unpriced_calls", self.calls)

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_hits + other.cache_hits,
            sum(costs) if costs else None,
            {
                agent: self.by_agent.get(agent, Usage()) + other.by_agent.get(agent, Usage())
                for agent in self.by_agent | other.by_agent
            },
            self.bad_replies + other.bad_replies,
            self.unpriced_calls + other.unpriced_calls,
        )


@dataclass(frozen=True, slots=True)
class Call:
    """How a chat call ended."""

    model: str
    work: Work
    usage: Usage = field(default_factory=Usage)
    failure: str | None = None  # in our own words: a server's may quote the prompt
    is_late: bool = False  # its reply came after its run had stopped waiting


def total_usage(parts: Iterable[Usage]) -> Usage:
    return sum(parts, Usage())
