"""Languages written in Latin letters, other than English: which one a text is in, and its stems there.

Every text has the terms of `words.terms`, whatever its language. A passage in one of these languages also
has that language's stems, each behind a tag, so a wrong guess loses no match and makes none across languages.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from hoptrace.text.words import STOP_WORDS, fold, snowball, terms

ENGLISH = "en"
# Those with both a Snowball stemmer and a list of stop words.
LANGUAGES = (
    "de",
    "fr",
    "es",
    "it",
    "pt",
    "nl",
    "sv",
    "da",
    "no",
    "fi",
    "hu",
    "ro",
    "tr",
    "id",
    "ca",
    "pl",
    "cs",
)
# The library's lists also hold common nouns, verbs and numbers, which a search needs. Those are longer.
LONGEST_STOP_WORD = 3
_WORD = re.compile(r"[^\W\d_]+")
_AFTER_LATIN = "\u0250"


def tag(language: str) -> str:
    """What the language's stems start with. The full-text index takes the dot for a letter."""
    return f"·{language}·"


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    from stopwordsiso import stopwords

    found = {word: [ENGLISH] for word in STOP_WORDS}
    for language in LANGUAGES:
        for word in stopwords(language):
            found.setdefault(word, []).append(language)
    return {word: languages for word, languages in found.items() if len(word) > 1}


def _latin_words(text: str) -> list[str]:
    """With their accents, which stemmers read."""
    return [
        word for word in _WORD.findall(unicodedata.normalize("NFKC", text).lower()) if word < _AFTER_LATIN
    ]


def _likeliest(words: Iterable[str], among: Sequence[str]) -> tuple[list[str], int]:
    """The languages with the most distinct stop words in `words`, and how many that is."""
    known = _languages_by_stop_word()
    counts = Counter(language for word in known.keys() & words for language in known[word])
    most = max(counts[language] for language in among)
    return [language for language in among if counts[language] == most], most


def _is_stop_word(word: str, language: str) -> bool:
    return len(word) <= LONGEST_STOP_WORD and language in _languages_by_stop_word().get(word, ())


def _stems(words: Iterable[str], language: str) -> list[str]:
    kept = [word[:64] for word in words if len(word) > 1 and not _is_stop_word(word, language)]
    return [tag(language) + fold(stem) for stem in snowball(language).stemWords(kept)]


def passage_terms(text: str) -> list[str]:
    words = _latin_words(text)
    languages, stop_words = _likeliest(words, (ENGLISH, *LANGUAGES))
    if ENGLISH in languages or stop_words < 2:  # one may be part of a name
        return terms(text)
    return terms(text) + [stem for language in languages for stem in _stems(words, language)]


def question_terms(text: str, languages: Sequence[str]) -> list[str]:
    """A question is too short to tell its language, so it is stemmed for each of the corpus's `languages`
    that it may be in."""
    found, words = terms(text), _latin_words(text)
    if not languages:
        return found
    likeliest, stop_words = _likeliest(words, (ENGLISH, *languages))
    if ENGLISH not in likeliest:
        idle = terms(" ".join(word for word in words if _is_stop_word(word, likeliest[0])))
        found = [term for term in found if term not in idle] or found
    elif stop_words:
        return found
    return found + [stem for language in likeliest if language != ENGLISH for stem in _stems(words, language)]
