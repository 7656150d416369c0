"""A question's terms, in the languages that the corpus has."""

from hoptrace.stores.ledger import Ledger
from hoptrace.text.languages import LANGUAGES, question_terms, tag


def query_terms(text: str, ledger: Ledger) -> list[str]:
    """`terms(text)` in their order, then any stems of other languages."""
    held = ledger.passages.term_prefixes(map(tag, LANGUAGES))
    return question_terms(text, [language for language in LANGUAGES if tag(language) in held])
