"""How numbers, dates and times are written where a graph holds them as text, and how to order them."""

import re
from collections.abc import Sequence

from hoptrace.domain.graph import Dialect, Shape

_DATE = re.compile(r"(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})")
_PLACES = {"year": 10_000, "month": 100, "day": 1, "hour": 100, "minute": 1}
_IN_DOUBT = " or month first"


def form_of(values: Sequence[str]) -> str | None:
    """None for other text, and for dates and times that sort rightly as they are."""
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", value) for value in values):
        return "number"
    if all(re.fullmatch(r"\d\d?:\d\d(:\d\d)?", value) for value in values):
        return "hour:minute" if any(value[1] == ":" for value in values) else None
    dates = [match for value in values if (match := _DATE.fullmatch(value))]
    if len(dates) < len(values) or len({date[2] for date in dates}) != 1:
        return None
    mark = dates[0][2]
    if all(len(date[1]) == 4 for date in dates):
        return None if all(len(value) == 10 for value in values) else mark.join(("year", "month", "day"))
    first, second = (max(int(date[at]) for date in dates) for at in (1, 3))
    if (
        any(len(date[4]) not in (2, 4) for date in dates)
        or min(first, second) > 12
        or max(first, second) > 31
    ):
        return None
    if second > 12:
        return mark.join(("month", "day", "year"))
    return mark.join(("day", "month", "year")) + ("" if first > 12 else _IN_DOUBT)


def sort_key(form: str, value: str, dialect: Dialect) -> str:
    """Cypher for a number that orders the text `value`."""
    if form == "number":
        return dialect.number.format(value)
    mark = re.findall(r"\W", form)[0]
    parts = enumerate(form.removesuffix(_IN_DOUBT).split(mark), start=1)
    return " + ".join(f"{dialect.part.format(value, mark, at)} * {_PLACES[name]}" for at, name in parts)


def describe_forms(shape: Shape, dialect: Dialect) -> str:
    held = [item for label in shape.labels for item in label.properties]
    held += [item for signature in shape.signatures for item in signature.properties]
    lines = [f"{form}: {sort_key(form, 'x', dialect)}" for form in sorted({p.form for p in held if p.form})]
    head = (
        "A value x that is held as text sorts wrongly. Test it for equality as it is stored, but order,"
        " compare or add it by this number (a date gives yyyymmdd, a time hhmm):"
    )
    return "\n".join([head, *lines]) if lines else ""
