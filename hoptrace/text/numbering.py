"""The number that opens a heading or a clause: "Part II", "Item 7A.", "12.3"."""

import re
from typing import NamedTuple

# Words that name a division, by how far out it lies. An attachment follows the whole of the main text.
ATTACHMENTS = ("exhibit", "appendix", "annex", "schedule", "attachment")
RANKS = dict.fromkeys(ATTACHMENTS, 1) | {"book": 1, "part": 1, "chapter": 2, "item": 3, "article": 3}
WORDS = "|".join([*RANKS, "section", "clause", "note"])
NUMBERING = re.compile(
    rf"(?:(?=[A-Z])(?P<word>(?i:{WORDS})) +(?P<named>\d{{1,3}}(?:\.\d{{1,3}})*(?:[A-Z]\b)?|[IVXL]+\b|[A-Z]\b)"
    r"(?:\(\w{1,3}\))*"
    r"|(?P<bare>\d{1,2}(?:\.\d{1,2})*(?:\.[A-Z](?=\.))?(?![\d,%])|[IVX]+(?=\.)))"
    r"(?:\s*[.:)\-–—]+\s*(?!\d)|\s+|$)"
)
ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}


class Numbering(NamedTuple):
    word: str  # in lower case; "" for a bare number
    numbers: tuple[int, ...]  # "7A" is (7,), and "12.3" is (12, 3)
    end: int  # where the rest of the text starts

    @property
    def series(self) -> tuple[str, int]:
        return self.word, len(self.numbers)

    def follows(self, other: "Numbering") -> bool:
        """Whether it could be the next of the same series, with one or two missed."""
        step = self.numbers[-1] - other.numbers[-1]
        is_near = 0 < step <= 3 or (step == 0 and bool(self.word))
        return is_near and self.series == other.series and self.numbers[:-1] == other.numbers[:-1]


def numbering_of(text: str) -> Numbering | None:
    if not (match := NUMBERING.match(text)):
        return None
    written = match["named"] or match["bare"]
    if written[0].isdigit():
        numbers = [int(digits) for digits in re.findall(r"\d+", written)]
        if match["bare"] and written[-1].isalpha():
            numbers.append(ord(written[-1]) - ord("A") + 1)
        if len(numbers) == 2 and not numbers[1]:  # "3.0" is clause 3
            numbers.pop()
    elif written[0] in ROMAN:
        values = [ROMAN[letter] for letter in written]
        numbers = [sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))]
    else:
        numbers = [ord(written) - ord("A") + 1]
    return Numbering((match["word"] or "").lower(), tuple(numbers), match.end())
