"""Words: folded for names, stemmed for search."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

# Scripts written without spaces. Each of their characters counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_LETTER = rf"[^\W_{UNSPACED}]"
WORD = re.compile(rf"[{UNSPACED}]|{_LETTER}+(?:[\u0300-\u036f]+{_LETTER}*)*")
_TERM = re.compile(rf"[{UNSPACED}]+|{_LETTER}+")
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

_stemmers = threading.local()  # a stemmer is not safe to share


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    if _SMALL_FIGURE.search(text):
        text = _BEFORE_SMALL_FIGURE.sub(" ", text)
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def padded(text: str) -> str:
    """Its words between single spaces, so that `f" {key} " in` it matches whole words only."""
    return f" {' '.join(words(text))} "


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(word))


def terms(text: str) -> list[str]:
    """What BM25 counts: stems without stop words; for unspaced scripts, characters and their pairs."""
    found = []
    for word in _TERM.findall(fold(text)):
        if word >= "\u3040" and UNSPACED_RUN.match(word):
            found += [character for character in word if character not in UNSPACED_STOP_WORDS]
            found += [word[at : at + 2] for at in range(len(word) - 1)]
        elif word not in STOP_WORDS:
            found.append(stem(word[:64]))
    return found


def size(text: str) -> int:
    """Length, in characters of English that would take as many tokens."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, UNSPACED_RUN.findall(text)))
