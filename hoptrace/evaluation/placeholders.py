"""Anonymises names with typed placeholders, so that a model cannot answer from memory."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hoptrace.evaluation.chinese_names import INTRODUCTION, chinese_names
from hoptrace.evaluation.english_names import NamedEntity, english_names

PLACEHOLDER = re.compile(r"(Person|Place|Name)\d+")


@dataclass(frozen=True)
class Anonymiser:
    originals: dict[str, tuple[str, ...]]  # the spellings that each placeholder hides

    def apply(self, text: str) -> str:
        if not self.originals:
            return text
        text = INTRODUCTION.sub(self._joined, text)
        return self._spellings.sub(lambda found: self._placeholders[" ".join(found[0].split())], text)

    def _joined(self, introduction: re.Match[str]) -> str:
        """Joins a surname and given name, which a Chinese introduction states separately."""
        name = introduction["surname"] + introduction["given"]
        return (
            f"名叫{name}" if name[:2] in self._placeholders or name in self._placeholders else introduction[0]
        )

    @cached_property
    def _placeholders(self) -> dict[str, str]:
        return {
            written: placeholder
            for placeholder, spellings in self.originals.items()
            for spelling in spellings
            for written in (spelling, spelling.upper())
        }

    @cached_property
    def _spellings(self) -> re.Pattern[str]:
        longest_first = sorted(self._placeholders, key=len, reverse=True)
        names = "|".join(r"\s+".join(map(re.escape, name.split())) for name in longest_first)
        return re.compile(rf"(?<![A-Za-z])(?:{names})(?=s?(?![A-Za-z]))")


def anonymiser_for(sentences: Sequence[str]) -> Anonymiser:
    named: list[NamedEntity] = sorted([*english_names(sentences), *chinese_names(sentences)])
    random.Random(0).shuffle(named)  # so that numbers do not reveal name frequency
    numbers: Counter[str] = Counter()
    originals = {}
    for entity in named:
        numbers[entity.kind] += 1
        originals[f"{entity.kind}{numbers[entity.kind]}"] = entity.spellings
    return Anonymiser(originals)
