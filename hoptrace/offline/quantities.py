"""Dates and amounts in short answers, as values that can be ordered."""

import re
from collections.abc import Sequence

from hoptrace.offline.two_options import TwoOptions

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
SMALL_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
METRES = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("km", "kilometre", "kilometres", "kilometer", "kilometers"), 1000.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("mi", "mile", "miles"), 1609.344),
}


def date_in(text: str) -> float | None:
    """In years."""
    if (year := re.search(r"(?<!\d)\d{3,4}(?!\d)", text)) is None:
        return None
    near = text[max(0, year.start() - 16) : year.end()].lower()
    month = next((number for number, name in enumerate(MONTHS) if name in near), 0)
    day = re.search(r"(?<!\d)\d{1,2}(?!\d)", near)
    value = int(year[0]) + month / 12 + (int(day[0]) / 400 if day else 0)
    return -value if re.search(r"\bB\.?C", text) else value


def amount_in(text: str) -> tuple[float, str] | None:
    """With the word that follows it, which is its unit if it has one. Lengths are in metres."""
    found = re.search(
        rf"(\d[\d,]*(?:\.\d+)?|\b(?:{'|'.join(SMALL_NUMBERS)})\b)\W*({'|'.join(SCALES)})?\W*(\w*)",
        text.lower(),
    )
    if found is None:
        return None
    number = SMALL_NUMBERS.index(found[1]) + 1 if found[1].isalpha() else float(found[1].replace(",", ""))
    number *= SCALES.get(found[2], 1)
    return (number * METRES[found[3]], "m") if found[3] in METRES else (number, found[3])


def chosen_option(comparison: TwoOptions, answers: Sequence[str]) -> str | None:
    """Given the answer for each option. None where they cannot be compared, or are equal."""
    if comparison.kind == "date":
        first, second = map(date_in, answers)
    else:
        one, other = map(amount_in, answers)
        comparable = one and other and (one[1] == other[1] or comparison.asked.startswith("How many"))
        first, second = (one[0], other[0]) if one and other and comparable else (None, None)
    if first is None or second is None or first == second:
        return None
    return comparison.names[(second > first) == comparison.wants_greater]
