"""Words: folded for names, stemmed for search."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

import Stemmer

# Scripts written without spaces. Each of their characters counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_LETTER = rf"[^\W_{UNSPACED}]"
WORD = re.compile(rf"[{UNSPACED}]|{_LETTER}+(?:[\u0300-\u036f]+{_LETTER}*)*")
# Vowel signs and tones of the scripts of South and Southeast Asia, which `\w` leaves out.
_MARKS = "".join(mark for mark in map(chr, range(0x900, 0x1800)) if unicodedata.category(mark)[0] == "M")
# Thai, Lao, Burmese and Khmer have no spaces either. ICU has a dictionary for each.
_DICTIONARY_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_TERM = re.compile(rf"[{UNSPACED}]+|{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*")
# Scripts in which `words` breaks at a mark, and `terms` does not.
MARKED = "\u0590-\u06ff\u0900-\u17ff"
_ASCII_TERM = re.compile("[a-z0-9]+")
# Hebrew and Arabic are mostly written without their vowel points.
_POINTS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670]")
# The joints of SystemAdmin, isValid, HTTPServer and NDA2019, but none in McCoy, PDFs or Q3.
_JOINT = re.compile(
    r"[A-Z](?:(?<=[a-z].)(?<!\b[A-Z]..)|(?<=[A-Z0-9]{2}.)(?=[a-z]{2}))|[0-9](?<=[A-Za-z]{2}.)(?=[0-9]+(?![a-z0-9]))"
)
_LETTERS_AND_DIGITS = re.compile(f"{_LETTER}+")
_ACCENTS = re.compile("[\u0300-\u036f]")
# NFKD would make 10⁶ into 106, 1½ into 11⁄2 and "sales¹" into "sales1". It rightly makes km² into km2.
_BEFORE_SMALL_FIGURE = re.compile(r"(?<=[0-9])(?=[²³¹⁰⁴-⁹₀-₉¼-¾⅐-⅞])|(?<=[^\W\d²³¹⁰⁴-⁹]{3})(?=[²³¹⁰⁴-⁹])")
_SMALL_FIGURE = re.compile("[²³¹⁰⁴-⁹₀-₉¼-¾⅐-⅞]")
_PLAIN_LETTERS = str.maketrans(dict(zip("øłđıæœðʻ", ["o", "l", "d", "i", "ae", "oe", "d", ""], strict=True)))

STOP_WORDS = frozenset(
    """a about above after again against all also although am among an and another any are as at be
    because been before being below between both but by can could d did do does doing down during each
    either else even ever every for from further had has have having he her here hers herself him
    himself his how however i if in into is it its itself just ll m me might more most much must my
    myself neither no nobody none nor not nothing now o of off oh on once only onto or other our ours
    out over own per re s shall she should since so some such t than that the their theirs them
    themselves then there therefore these they this those though through thus to too toward towards
    under until up upon ve very via was we were what whatever when where whereas whether which while who
    whom whose why will with within without would yes yet you your yours thee thou thy ye""".split()  # noqa: SIM905
)
UNSPACED_STOP_WORDS = frozenset("的了是在和与或及吗呢吧啊么什哪谁有为被把这那个些之其也都就")

_STEMMERS = {
    "CYRILLIC": "ru",
    "GREEK": "el",
    "ARABIC": "ar",
    "DEVANAGARI": "hi",
    "TAMIL": "ta",
    "ARMENIAN": "hy",
}
_stemmers = threading.local()  # a stemmer is not safe to share


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    if _SMALL_FIGURE.search(text):
        text = _BEFORE_SMALL_FIGURE.sub(" ", text)
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN_LETTERS)


def matcher(query: str) -> Callable[..., bool]:
    """Tells whether some texts together hold each word of `query`, whatever its case and accents."""
    wanted = fold(query).split()
    return lambda *texts: not wanted or all(map(fold("\n".join(texts)).__contains__, wanted))


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def padded(text: str) -> str:
    """Its words between single spaces, so that `f" {key} " in` it matches whole words only."""
    return f" {' '.join(words(text))} "


def snowball(language: str) -> Stemmer.Stemmer:
    if language not in (made := vars(_stemmers)):
        made[language] = Stemmer.Stemmer(language)
    return made[language]


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Of a folded word, in the main language of its script."""
    language = (
        "en" if word.isascii() else _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0], "en")
    )
    if language == "ru":  # folding made й into и, and endings are told by it
        word = re.sub("(?<=[аеиоуыэюя])и", "й", word)
    return fold(snowball(language).stemWord(word)) or word


def terms(text: str) -> list[str]:
    """What BM25 counts: stems without stop words, in order, and then the parts of joined words."""
    found = whole_terms(text)
    if _JOINT.search(text):
        joined = filter(_JOINT.search, _LETTERS_AND_DIGITS.findall(text))
        found += whole_terms(" ".join(_JOINT.sub(r" \g<0>", word) for word in joined))
    return found


def whole_terms(text: str) -> list[str]:
    """Unspaced Chinese and Japanese give characters and their pairs, which rank better than words."""
    if (text := fold(text)).isascii():
        return [stem(word[:64]) for word in _ASCII_TERM.findall(text) if word not in STOP_WORDS]
    found = []
    for word in _TERM.findall(_POINTS.sub("", text)):
        if word.isascii():
            if word not in STOP_WORDS:
                found.append(stem(word[:64]))
        elif UNSPACED_RUN.match(word):
            found += [character for character in word if character not in UNSPACED_STOP_WORDS]
            found += _pairs(word)
        elif _DICTIONARY_SCRIPT.search(word):
            found += [stem(part[:64]) for part in _dictionary_words(word) if part not in STOP_WORDS]
        elif "\u1100" <= word < "\u1200":  # Korean joins its particles to the word
            syllables = unicodedata.normalize("NFC", word)
            found += [stem(word[:64]), *_pairs(syllables)]
        else:
            found.append(stem(word[:64]))
    return found


def _pairs(characters: str) -> list[str]:
    return [characters[at : at + 2] for at in range(len(characters) - 1)]


def _dictionary_words(run: str) -> Iterable[str]:
    from icu4py.breakers import WordBreaker

    # Folding took the Thai and Lao vowel "am" apart, and the dictionaries have it whole.
    return WordBreaker(run.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3"), "th")


def size(text: str) -> int:
    """Length, in characters of English that would take as many tokens."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, UNSPACED_RUN.findall(text)))
