"""Parses dates in common formats into ISO 8601."""

import re
from datetime import UTC, date, datetime

YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})(?:[-/.月](\d{1,2}))?)?[年月日]?(?:[T ]\d\d?:.*)?")
YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?: \d\d?:.*)?")
EPOCH = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
DAY_FORMATS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d %b %y", "%Y%m%d")


def iso_date(written: str) -> str | None:
    """An ISO year, month or day; None if it is not a date or is ambiguous (01/02/2024)."""
    if not (written := written.strip()):
        return None
    if match := YEAR_FIRST.fullmatch(written):
        return _checked(*(int(part) for part in match.groups() if part))
    if match := YEAR_LAST.fullmatch(written):
        first, second, year = map(int, match.groups())
        readings = {_checked(year, first, second), _checked(year, second, first)} - {None}
        return readings.pop() if len(readings) == 1 else None
    if match := EPOCH.fullmatch(written):
        return datetime.fromtimestamp(int(match[1]), UTC).date().isoformat()
    words = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|^\w+day,|^\w{3},| \d\d?:.*", "", written)
    words = " ".join(re.sub(r"[,.-]", " ", words).split())
    for formats, length in ((("%B %Y", "%b %Y"), 7), (DAY_FORMATS, 10)):
        for pattern in formats:
            try:
                return datetime.strptime(words, pattern).date().isoformat()[:length]
            except ValueError:
                continue
    return None


def _checked(*parts: int) -> str | None:
    year, month, day = (*parts, 1, 1)[:3]
    try:
        return date(year, month, day).isoformat()[: 1 + 3 * len(parts)]
    except ValueError:
        return None
