"""What a document says that it is: its kind, whose it is, and the period that it reports on."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from hoptrace.domain.documents import Document
from hoptrace.text.words import STOP_WORDS

OPENING = 4000  # characters
LONGEST_TITLE = 120
MOST_PARTIES = 4

CONTRACTS = "agreement|contract|amendment|addendum|lease|licen[cs]e|deed|indenture"
KINDS = (
    f"{CONTRACTS}|terms|policy|reports?|statement|prospectus|manual|guide|handbook|specification|minutes|"
    "memo|memorandum|letter|notice|invoice|order|certificate|proposal|plan|release"
)
KIND = re.compile(rf"(?i)\b(?:{KINDS})\b")
# The kind is what a title is about in "Travel Plan" and "Terms of Use", and not in "Plan Ahead".
TITLE = re.compile(rf"(?i)\b(?:{KINDS})(?:$| (?:of|to|and|no)\b| [\d#–])|\breports\b|^form \S*\d")
# A title goes on to say under which law, between whom or for when.
AFTER_KIND = re.compile(r"(?i) (?:pursuant|under|(?:by and )?(?:between|among)|dated|for the)\b.*| [-(_].*")
CALLS_ITSELF = re.compile(
    rf"\b(?:This|THIS) ((?:[A-Z][\w&-]* ){{0,6}}(?:(?=[A-Z])(?i:{KINDS})|{CONTRACTS}))\b"
)

LEGAL_FORMS = (
    r"inc|incorporated|corp|corporation|company|co|ltd|limited|l\.?l\.?[cp]|l\.?p|plc|gmbh|ag|s\.?a|[nb]\.?v"
)
NAME = r"[^\W\d_a-z][\w.&'’-]*(?:(?<![a-z]{4}\.) (?:(?:of|&|de) )?[^\W_a-z][\w.&'’-]*){0,7}"
LEGAL_FORM = rf"(?:,? (?:& )?(?=[A-Z]|plc)(?i:{LEGAL_FORMS})\b\.?)"
COMPANY = re.compile(rf"{NAME}?{LEGAL_FORM}+")
PARTIES = re.compile(r"\b(?i:between|among)\b:?\s+")
PARTY = re.compile(
    rf"(?:^|\band\b:?|[),;\n]\s*(?i:and)\b:?|\n)\s*(?:And )?(?:\(\) )?(?:the )?({NAME}{LEGAL_FORM}*)"
)
DEFINED_TERM = re.compile(r'the ["“]([^"“”]{1,40})["”]')
# A form prints what a field is under its value.
NAME_FIELD = re.compile(r"([^\n]{3,100}?)[\s_]*\((?i:(?:exact |full )?name of)")
PERIOD = re.compile(
    r"(?i)\b(?:(?:fiscal|financial|quarterly|\w+(?= months)) )?(?:year|quarter|period|months)"
    r" end(?:ed|ing):? (?:\w+\.? ?\d{1,2} ?,?|\d{1,2} \w+) ?\d{4}"
)
PERIOD_IN_TITLE = re.compile(
    r"(?i)\b(?:(?:\w+ quarter|q[1-4]|(?:full|half|fiscal|financial)[ -]year|fiscal|fy|and) ?)+"
    r"(?<!and )\d{4}\b"
)


@dataclass(frozen=True, slots=True)
class Profile:
    """In the document's own words, or "" where it does not say."""

    kind: str = ""
    owner: str = ""
    period: str = ""


def profile_of(document: Document) -> Profile:
    """Prose that does not say what kind of document it is only mentions its firms and its years."""
    if not (kind := kind_of(document)):
        return Profile()
    opening = document.text[:OPENING]
    if is_contract(kind):
        return Profile(kind, _parties(document.text[: 3 * OPENING]) or _issuer(opening, document.id))
    period = PERIOD_IN_TITLE.search(f"{document.title}\n{kind}") or PERIOD.search(opening)
    return Profile(kind, _issuer(opening, document.id), period[0] if period else "")


def is_contract(kind: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:{CONTRACTS})\b", kind))


def kind_of(document: Document) -> str:
    """The first title before the prose that names a kind of document, or else what its text calls it."""
    if document.is_record:
        return ""
    opening, prose = document.text[:OPENING], 0
    for line in [document.title, *opening.split("\n")]:
        title = AFTER_KIND.sub("", " ".join(line.strip("#*_=☒ \t").split()))
        words = [word for word in title.split() if word not in STOP_WORDS]
        is_title = len(title) <= LONGEST_TITLE and sum(word[0].islower() for word in words) <= len(words) / 3
        if (
            TITLE.search(title)
            and (is_title or line == document.title)
            and not re.search(r"[.,]$|[:;|]", title)
        ):
            return title
        prose += 0 if line.isupper() or is_title else len(line)
        if prose > OPENING / 5:
            break
    own = CALLS_ITSELF.search(opening)
    return own[1] if own else ""


def _parties(opening: str) -> str:
    """The names after "between", without what describes them: "a Delaware corporation", an address."""
    defined = set(DEFINED_TERM.findall(opening))
    for found in PARTIES.finditer(opening):
        listed = re.sub(r"\([^()]*\)", "()", opening[found.end() : found.end() + 900])
        listed = re.split(r"\(\)\.|(?<!:\n)\n(?=[^\n]{300})|\n(?i:whereas|recitals|dated)", listed)[0]
        # A name with no legal form counts only where the list's punctuation shows that a party starts.
        names = [
            name[1]
            for name in PARTY.finditer(listed)
            if not KIND.search(name[1]) and " " in name[1]
            if name[1].removeprefix("The ") not in defined
            if COMPANY.match(name[1]) or not name.start() or re.match(r"\W+(?i:and)\b", name[0])
        ]
        is_preamble = is_contract(opening[max(found.start() - 250, 0) : found.start()])
        if is_preamble and names and (any(map(COMPANY.match, names)) or found.start() < OPENING / 4):
            return "; ".join(list(dict.fromkeys(names))[:MOST_PARTIES])
    return ""


def _issuer(opening: str, document_id: str) -> str:
    """A form's field for a name, a firm that the file is named after, or one on a line of its own."""
    if (field := NAME_FIELD.search(opening)) and any(map(str.isalpha, field[1])):
        company = COMPANY.search(field[1])
        return company[0] if company else field[1].strip()
    file_name = re.sub(r"[\W_]", "", PurePath(document_id).stem.casefold())
    companies = [found[0] for found in COMPANY.finditer(opening) if not KIND.search(found[0])]
    lines = {line.strip("#*_ \t") for line in opening.split("\n")[:20]}
    named = (
        name for name in companies if len(first := _first_word(name)) > 2 and file_name.startswith(first)
    )
    return next(named, "") or next((name for name in companies if name in lines), "")


def _first_word(name: str) -> str:
    return re.split(r"\W", name.casefold().removeprefix("the "))[0]
