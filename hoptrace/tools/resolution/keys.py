"""Name normalisation for entity resolution: keys, core words, numerals and acronyms."""

import re
import unicodedata

from hoptrace.domain.hashing import content_id
from hoptrace.text.words import STOP_WORDS, UNSPACED, fold


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PRONOUNS = _set(
    """i me my we us our you your he him his she her hers it its they them their this that these those
    who whom which himself herself itself themselves someone somebody everyone nobody thou thee thy
    我 你 您 他 她 它 我们 你们 他们 她们 它们 咱们 自己"""
)
# Capitalised, these are defined terms: each contract or filing has its own.
ROLES = _set(
    """company corporation registrant issuer group firm bank fund trust board committee court agreement
    contract plan act buyer seller purchaser vendor supplier customer client provider contractor employer
    employee tenant landlord lender borrower licensor licensee party parties plaintiff defendant patient
    author narrator government university school hospital president king queen captain study trial"""
)
_LOCAL = re.compile(
    r"(section|clause|article|exhibit|schedule|annex|appendix|note|table|figure|item|party) "
    r"([\d ]+[a-z]?|[ivx]+|[a-z])|[本该贵] (公 司|集 团|协 议|合 同)|公 司|[甲乙] 方"
)
_DETERMINED = re.compile(r"(?i:the|this|that|our|his|her|their|its|my|an?) [^A-Z]+")
TITLES = _set("mr mrs ms miss dr prof sir lady lord captain general president king queen saint st rev old")
LEGAL_FORMS = _set("inc incorporated corp corporation co company ltd limited llc llp plc gmbh ag sa nv")
SMALL_WORDS = _set("of the and for de von van der la le du di in on at")

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_CARDINALS = "one two three four five six seven eight nine ten"
_NUMBERS = {word: str(n) for words in (_ORDINALS, _CARDINALS) for n, word in enumerate(words.split(), 1)}
_NUMBERS |= {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr", "elder": "sr", "younger": "jr"}
_NUMBERS |= {word: str(n) for n, word in enumerate("一二三四五六七八九十", 1)}
_ROMAN = re.compile(r"(x{0,3})(ix|iv|v?i{0,3})")
_ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_DOTTED = re.compile(r"\b(?:[^\W\d_]\. ?)+[^\W\d_]\b\.?")
_PIECE = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+[+#]*|[^\x00-\x7f]")


def name_words(name: str) -> list[str]:
    """Folded, with "I.B.M." as one word. "C++" keeps its signs, and an emoji is a word."""
    if "." in name:
        name = _DOTTED.sub(lambda match: re.sub(r"[. ]", "", match[0]) + " ", name)
    pieces = _PIECE.findall(fold(name.replace("™", "").replace("®", "")).replace("&", " and "))
    return [p for p in pieces if p[0].isalnum() or unicodedata.category(p[0]) in ("So", "Mn", "Mc")]


def is_pronoun(name: str) -> bool:
    return name.lower() in PRONOUNS and (len(name) == 1 or not name.isupper())  # "US" and "WHO" are names


def name_key(name: str, document_id: str, per_document: bool = False) -> str:
    """The normalised key of a name. A name such as "the Company" gets a key local to its document."""
    words = name_words(name)
    # Keep the article if the rest is only stop words: "The Who" is not the WHO.
    has_article = words[:1] in (["the"], ["this"], ["our"]) and not STOP_WORDS.issuperset(words)
    key = " ".join(words[1:] if has_article else words)
    if per_document or key in ROLES or _LOCAL.fullmatch(key) or _DETERMINED.fullmatch(name):
        return f"{key}@{content_id(document_id)}"
    return key


def is_local(key: str) -> bool:
    return "@" in key


def key_words(key: str) -> list[str]:
    return key.partition("@")[0].split()


def core_words(key: str) -> list[str]:
    """Without a title in front, a legal form behind, or small words between."""
    words = key_words(key)
    while len(words) > 1 and words[0] in TITLES and words[1] != "of":  # the King of Spain is not Spain
        words = words[1:]
    words = [word for word in words if word not in SMALL_WORDS] or words
    while len(words) > 1 and words[-1] in LEGAL_FORMS:
        words = words[:-1]
    return words


def numerals(key: str) -> list[str]:
    """Each number in a name, however it is written."""
    found = []
    words = key_words(key)
    for place, word in enumerate(words):
        is_initial = len(word) == 1 and place < len(words) - 1 and words[place + 1] != "of"
        if word in _NUMBERS:
            found.append(_NUMBERS[word])
        elif place and not is_initial and (roman := _ROMAN.fullmatch(word)):
            found.append(str(10 * len(roman[1]) + _ROMAN_UNITS.index(roman[2])))
        elif not word.isalpha():
            found += re.findall(r"\d+", word)
    return found


def acronyms(key: str) -> set[str]:
    """The short forms that a name of several words may have."""
    words = key_words(key)
    forms = words, [word for word in words if word not in SMALL_WORDS], core_words(key)
    return {"".join(word[0] for word in form) for form in forms if 1 < len(form) < 8 and form[0].isascii()}
