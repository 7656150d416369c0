"""Grounding checks: whether a passage's text supports what a model extracted from it."""

import re
from collections.abc import Sequence
from datetime import date

from hoptrace.domain.extraction import Excerpt
from hoptrace.domain.facts import NOW
from hoptrace.text.words import UNSPACED
from hoptrace.tools.resolution.keys import SMALL_WORDS, TITLES, name_words

_ANAPHOR = re.compile(
    r"\b(he|she|it|they|him|her|them|his|its|their|we|our|this|these|there)\b|(?-i:^The [a-z])|[他她它其该]",
    re.I,
)
_CLAUSE_BREAK = re.compile(r"[;:,()—，；。]|\b(?:but|although|though|whereas|who|which|because)\b", re.I)
# Lower case only, so that a title such as "Never Say Never" and the month of May pass.
_NEGATION = re.compile(
    r"\b(?:not(?! only| just| until)|never|cannot|[Nn]either|nor|no (?:longer|evidence|proof)"
    r"|den(?:y|ies|ied)"
    r"|falsely|(?:refused|declined|failed) to)\b|n['’]t\b|不是|没有|并未|从未|并非|未曾|不曾|否认"
)
_HEDGE = re.compile(
    r"\b(?:might|may(?= [a-z])|could|whether|would have|rumou?red|(?:plans?|hopes?|intends?|expects?) to"
    r"|is considering)\b|可能|也许|打算"
)
_CONDITION = re.compile(r"\b(?:[Ii]f|[Uu]nless)\b|^(?:Suppose|Imagine|Had|Should|Were)\b|如果|假如|倘若")
_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def _padded(text: str) -> str:
    return f" {' '.join(name_words(text))} "


def _forms(names: Sequence[str]) -> list[str]:
    """As whole words, folded. A leading article is optional."""
    return [_padded(re.sub(r"(?i)^the (?=\S)", "", name)) for name in names if name_words(name)]


def _short_forms(names: Sequence[str]) -> list[str]:
    """A surname or a first name."""
    if not names[0][:1].isupper():
        return []
    words = name_words(names[0])
    return [f" {w} " for w in (*words[:1], *words[-1:]) if len(w) > 2 and w not in SMALL_WORDS | TITLES]


class Source:
    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt = excerpt
        self._sentences = [_padded(excerpt.sentence(n)) for n in range(len(excerpt.sentences))]
        self._heading = _padded(excerpt.passage.heading)
        self._whole = f"{self._heading}\n{_padded(excerpt.passage.text)}"

    def holds(self, name: str) -> bool:
        return any(form in self._whole for form in _forms([name]))

    def first_sentence(self, names: Sequence[str]) -> int:
        forms = _forms(names)
        return next((n for n, text in enumerate(self._sentences) if any(f in text for f in forms)), 0)

    def states_value(self, sentence: int, value: str) -> bool:
        words, text = name_words(value), self._sentences[sentence]
        if _UNSPACED.search(value):
            return _padded(value) in text
        return bool(words) and all(f" {word} " in text for word in words)

    def opening_sentence(self, sentence: int, subject: Sequence[str], object: Sequence[str]) -> int | None:
        """The first sentence of the evidence span that ends at `sentence` and names the object, or None."""
        if self._names(sentence, object):
            return sentence
        # Coreference: in "Her father was Lord Byron", an earlier sentence or the heading names the child.
        if not self._names(sentence, subject):
            return None
        if (
            parent := next((n for n in self.excerpt.above(sentence) if self._names(n, object)), None)
        ) is not None:
            return parent
        is_topic = any(form in self._heading for form in _forms(object))
        if not is_topic and not _ANAPHOR.search(self.excerpt.sentence(sentence)):
            return None
        earlier = (n for n in reversed(range(sentence)) if self._names(n, object))
        return next(earlier, sentence if is_topic else None)

    def asserts(self, sentence: int, ends: Sequence[str], has_ended: bool) -> bool:
        """False if the clause with the later endpoint is negated, hedged or conditional."""
        text = self.excerpt.sentence(sentence)
        if text.rstrip("\"'”’").endswith(("?", "？")):
            return False
        places = [m.start() for end in ends if (m := re.search(re.escape(end), text, re.IGNORECASE))]
        lead = text[: max(places, default=len(text))]
        for end in ends:
            lead = lead.replace(end, "")
        clause = _CLAUSE_BREAK.split(lead)[-1]
        if has_ended:
            clause = clause.replace("no longer", "")
        return not (
            _CONDITION.search(lead.rsplit(";")[-1]) or _NEGATION.search(clause) or _HEDGE.search(clause)
        )

    def valid_date(self, written: str | None) -> str | None:
        """An ISO year, month or day whose year the passage states, or NOW; else None."""
        if (written or "").strip().lower() == NOW:
            return NOW
        if not (match := _DATE.fullmatch((written or "").strip())) or match[1] not in self._whole:
            return None
        try:
            date(*(int(part or 1) for part in match.groups()))
        except ValueError:
            return match[1]
        return match[0]

    def _names(self, sentence: int, names: Sequence[str]) -> bool:
        return any(form in self._sentences[sentence] for form in (*_forms(names), *_short_forms(names)))
