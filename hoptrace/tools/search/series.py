"""Reports that come in a series read alike, so a passage's words cannot tell which one is meant. Its
document's name, date and subject can."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.breadth import compares_documents, topic_of
from hoptrace.text.names import find_names
from hoptrace.text.words import terms

SHORTEST_REPORT = 8  # passages
_ORDINALS = {"first": "q1", "second": "q2", "third": "q3", "fourth": "q4"}
_QUARTER = re.compile(rf"\b({'|'.join(_ORDINALS)})[ -](?:fiscal )?quarter\b", re.IGNORECASE)
_LATEST = re.compile(r"\b(?:latest|most recent|newest)\b", re.IGNORECASE)
_SEVERAL = re.compile(r"(?:\b(?:the|these|those|its|all|quarterly|annual)|['’]s) (?:reports|filings)\b")
_CHOOSING = re.compile(
    r"\b(?:[qh]\d|(?:19|20)\d\d|latest|most recent|newest|report(?:ed|ing)?|filing|quarter(?:ly)?|period"
    r"|\d+-[a-z]s?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Meant:
    documents: list[str]  # oldest first
    topic: str  # the question without the words that chose them, which would only lead to cover pages


class Series:
    """The long documents that have a date, or a number in their name. For one revision of the ledger."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        long = ledger.documents.listings(ledger.passages.documents_with(SHORTEST_REPORT))
        self._labels = {item.id: set(terms(_label(item))) for item in long}
        dated = [item for item in long if item.date or re.search(r"\d", _label(item))]
        self.reports = sorted(dated, key=lambda item: (item.date or "", _label(item))) if dated[1:] else []

    def meant_by(self, question: str, as_of: str | None) -> Meant | None:
        """None where the question says nothing of a period."""
        reports = [report for report in self.reports if not as_of or (report.date or "") <= as_of]
        if not reports:
            return None
        question = _QUARTER.sub(lambda found: _ORDINALS[found[1].lower()], question)
        periods = {term for term in terms(question) if re.fullmatch(r"[qh]\d|(?:19|20)\d\d", term)}
        periods &= {term for report in reports for term in self._labels[report.id]}
        latest, sweeps = _LATEST.search(question), compares_documents(question)
        if not (periods or latest or sweeps or _SEVERAL.search(question)):
            return None
        reports, topic = self._by_subject(_CHOOSING.sub(" ", question), reports)
        if periods and not (sweeps and not re.search(r"\b(?:between|from)\b", question)):
            shared = [len(periods & self._labels[report.id]) for report in reports]
            reports = [report for report, count in zip(reports, shared, strict=True) if count == max(shared)]
        return Meant(
            [report.id for report in (reports[-1:] if latest and not sweeps else reports)], topic_of(topic)
        )

    def _by_subject(self, question: str, reports: list[Listing]) -> tuple[list[Listing], str]:
        """Keeps the reports that speak often of a name in the question, where others do not."""
        for name in find_names(question):
            counts = self._ledger.passages.count_by_document(self._ledger.words.holding(terms(name.surface)))
            most = max(counts.get(report.id, 0) for report in reports)
            often = [report for report in reports if counts.get(report.id, 0) >= most / 4]
            if most >= SHORTEST_REPORT and (len(often) < len(reports) or len(find_names(question)) == 1):
                return often, re.sub(rf"{re.escape(name.surface)}(?:['’]s)?", " ", question)
        return reports, question


def _label(listing: Listing) -> str:
    return f"{'' if listing.is_record else PurePath(listing.source).stem} {listing.title}"
