"""The date that a document states for itself, as against those that it only mentions."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from hoptrace.domain.documents import Document
from hoptrace.ingest.dates import iso_date
from hoptrace.text.profiles import KINDS, OPENING, is_contract, kind_of

DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = (
    rf"(?P<date>[a-z]{{3,9}}\.?\s+{DAY}\s*[,.]?\s*\d{{4}}|{DAY}\)?\s+(?:day\s+)?(?:of\s+)?[a-z]{{3,9}}\s*[,.]?\s*\d{{4}}"
    r"|\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4})(?!\d)"
)
LEAD = r"(?:[\s,:]+(?:as|of|on|at|this|the|from|(?-i:[a-z-]+)(?= \(\d)))*[\s,:(]+"
FIELD = r"(?:effective |issue |publication )?date(?: of (?:report|issue))?|dated|issued|published|effective"
DATE_LINE = re.compile(
    rf"(?i)[\s#*_>-]*(?P<field>(?:{FIELD})(?: \([^()]*\))?[*_:]*{LEAD}[*_ ]*)?{DATE}[\s.*_]*(?:\(.*\))?"
)
PLACE = r"(?: (?:in|at) [^.\d]{3,60}? on)?"
MADE = re.compile(rf"(?i)\b(?:made|entered(?:\s+into)?|dated|signed|executed|effective){PLACE}{LEAD}{DATE}")
SIGNED = re.compile(
    rf"(?i)\b(?:(?:executed?|signed)\s+this(?:\s+[a-z]+){{1,4}}?|this\s+\w+\s+to\s+be\s+(?:duly\s+)?(?:executed|signed)[^.\d]{{0,80}}?)"
    rf"{PLACE}{LEAD}{DATE}"
)
SIGNATURE_DATE = re.compile(rf"(?i)\bdated?[:;]\s*{DATE}")
SIGNATURE = re.compile(r"/s/|\b(?:By|BY)[:;]|\b(?i:signature|signed)\b")
MENTION = re.compile(rf"(?i)\b(?:{KINDS})\b")
HEAD_LINES = 40
SIGNING_DAYS = 45  # parties may sign some weeks apart


def stated_date(document: Document) -> str | None:
    if document.is_record:
        return None
    text, kind = document.text, kind_of(document)
    found = _in_preamble(text, kind) if is_contract(kind) else None
    found = found or _in_head(text, kind)
    return found or (_of_signing(text, kind) if kind else None)


def _in_preamble(text: str, kind: str) -> str | None:
    """As in "This Agreement is made as of", unless another document is named between the two."""
    for found in MADE.finditer(text, 0, 3 * OPENING):
        paragraph = text[max(found.start() - 600, 0) : found.start()].rpartition("\n\n")[2]
        before = " ".join(re.sub(r"\([^()]*\)", " ", paragraph).split())
        if not (mentions := list(MENTION.finditer(before))):
            continue
        # The words that lead to the last mention: "this Supply", "that certain Supply", or none.
        subject = re.split(r"[.,;] (?=this)", before[: mentions[-1].start()], flags=re.IGNORECASE)[-1]
        is_this = re.search(r"(?i:\bthis) (?:(?:[^\sa-z]\S*|and|of|for|to) )*$", subject)
        is_title = len(subject) < 80 and before[: mentions[-1].end()].casefold() in kind.casefold()
        is_near = not re.search(r"\. [A-Z][a-z]+ [a-z]|\b(?:shall|will)\b", before[mentions[-1].end() :])
        if (is_this or is_title) and is_near and (day := _day(found)):
            return day
    return None


def _in_head(text: str, kind: str) -> str | None:
    """A line that holds only a date, over the body. With no label, it dates only a known kind."""
    lines = [line for line in text[:OPENING].split("\n") if line.strip()][:HEAD_LINES]
    found = [match for line in lines if len(line) < 150 and (match := DATE_LINE.fullmatch(line))]
    days = set(_days(found))
    if len(days) != 1:  # several are the entries of a diary or a list
        return None
    above = lines[: lines.index(found[0].string)]
    body = sum(len(line) for line in above if len(line) > 60 and not line.isupper())
    is_letter = any(line.startswith("Dear ") for line in lines)
    ends_phrase = (
        above and not found[0]["field"] and re.search(r"(?i)(?:ended|ending|:|\b(?:of|on|to))\s*$", above[-1])
    )
    is_own = found[0]["field"] or kind or is_letter
    return days.pop() if is_own and body < OPENING / 8 and not ends_phrase else None


def _of_signing(text: str, kind: str) -> str | None:
    """The day of the last signature, if all are close together."""
    beside = (
        found
        for found in SIGNATURE_DATE.finditer(text)
        if SIGNATURE.search(text, max(found.start() - 300, 0), found.end() + 300)
    )
    days = sorted(_days(SIGNED.finditer(text) if is_contract(kind) else ())) or sorted(_days(beside))
    is_close = days and (date.fromisoformat(days[-1]) - date.fromisoformat(days[0])).days <= SIGNING_DAYS
    return days[-1] if is_close else None


def days_in(text: str) -> set[str]:
    return set(_days(re.finditer(rf"(?i)\b{DATE}", text)))


def _days(matches: Iterable[re.Match[str]]) -> Iterator[str]:
    return filter(None, map(_day, matches))


def _day(match: re.Match[str]) -> str | None:
    written = re.sub(r"(?i)(?<=\d)(?:st|nd|rd|th)|\b(?:day|of)\b|\)|(?<=\bsep)t\b", "", match["date"])
    day = iso_date(" ".join(written.replace(",", " ").split()))
    return day if day and len(day) == len("2000-01-01") else None
