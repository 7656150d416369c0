"""What the rules of English grammar read in a question."""

from dataclasses import dataclass

from hoptrace.offline.grammar import Wanted, names_asked, wanted_by
from hoptrace.offline.two_options import TwoOptions, two_options_in


@dataclass(frozen=True, slots=True)
class Intent:
    text: str
    wanted: Wanted
    names: tuple[str, ...]
    options: TwoOptions | None

    @classmethod
    def of(cls, question: str) -> "Intent":
        return cls(question, wanted_by(question), tuple(names_asked(question)), two_options_in(question))

    @property
    def compares(self) -> bool:
        return self.options is not None and self.options.kind in ("date", "amount")
