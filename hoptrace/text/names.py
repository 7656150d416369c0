"""Names in a sentence: runs of capitalised words, identifiers, and subjects that the corpus knows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from hoptrace.domain.names import Mention
from hoptrace.text.sentences import ABBREVIATIONS
from hoptrace.text.words import STOP_WORDS, UNSPACED_RUN, WORD, fold, words

LONGEST_NAME = 14  # words

CONNECTORS = frozenset(
    "of the de del della der den di da do dos du des la le von van zu af al el bin ibn y".split()  # noqa: SIM905
)
TITLES = frozenset(
    """mr mrs ms dr prof professor sir dame lord lady king queen prince princess emperor empress pope
    president minister senator governor mayor judge general captain colonel admiral bishop""".split()  # noqa: SIM905
)
CALENDAR = frozenset(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday""".split()  # noqa: SIM905
)
_JOINT = re.compile(r"[ \u00a0]*\n?[ \u00a0]*|- ?|['’]| & ")
_STARTS_CLAUSE = re.compile(r"(?:^|[.!?:;|—]|--)[\s\d#>*_()\[.+•\"'“‘”’-]*$|[“‘]$|[\s,][\"']$")
_ACTS = re.compile(
    r"['’]s\b|\s+(?:is|was|has|had|said|says|became|began|wrote|won|took|made|led|[a-z]{2,}ed)\b|\s*\("
)
_COMMON_ENDING = re.compile(r"(?:ing|ed|ly|tion|ment|ness)$")
_IDENTIFIER = re.compile(
    r"(?<!`)`([^`\n]{3,60})`(?!`)|《([^》\n]{1,40})》|\b([a-z]+(?:_[a-z0-9]+|[A-Z][a-z0-9]+)+)\b"
)
_MARK_OF_IDENTIFIER = re.compile(r"[`《_]|[A-Z](?<=[a-z][A-Z])")  # far quicker to look for
_UNSPACED_NAME_TAGS = ("nr", "ns", "nt", "nz")  # person, place, organisation, other


@lru_cache(maxsize=50_000)
def name_key(name: str) -> str:
    """Equal for spellings that differ in case, accents, punctuation or a leading article."""
    parts = words(name)
    return " ".join(parts[1:] if len(parts) > 1 and parts[0] == "the" else parts)


@lru_cache(maxsize=50_000)
def is_meaningful(key: str) -> bool:
    parts = key.split()
    filler = all(part in STOP_WORDS or part in CALENDAR or part in ABBREVIATIONS for part in parts)
    return len(key) > 1 and len(parts) <= LONGEST_NAME and not filler and not key.isdigit()


def is_proper(name: str) -> bool:
    """Whether it is written as a name, like "Bank of England", or as a term, like "Bank holiday"."""
    last = name.rpartition(" ")[2]
    return not (last.isalpha() and last.islower())


class Gazetteer:
    """Finds known names in text by longest match."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        self._keys = set(keys)
        self._prefixes = {key[:at] for key in self._keys for at, mark in enumerate(key) if mark == " "}

    def matches(self, folded: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Ranges of words, none inside another."""
        covered = 0
        for start, phrase in enumerate(folded):
            end, longest = start + 1, 0
            while True:
                if phrase in self._keys:
                    longest = end
                if end == len(folded) or phrase not in self._prefixes:
                    break
                phrase, end = f"{phrase} {folded[end]}", end + 1
            if longest > covered:
                covered = longest
                yield start, longest


def find_names(sentence: str, subjects: Gazetteer | None = None) -> list[Mention]:
    """Each name once, in order of appearance."""
    tokens = list(WORD.finditer(sentence))
    spans = [(tokens[a].start(), tokens[b - 1].end()) for a, b in _capitalised_runs(sentence, tokens)]
    if subjects is not None:
        for a, b in subjects.matches([fold(token.group()) for token in tokens]):
            # "Options" may be a heading somewhere; "options" in a sentence is still only a word.
            inside_run = any(x <= tokens[a].start() < y for x, y in spans)
            if b - a > 1 or (not tokens[a].group().islower() and not inside_run):
                spans.append((tokens[a].start(), tokens[b - 1].end()))
    if _MARK_OF_IDENTIFIER.search(sentence):
        spans += [found.span(found.lastindex or 0) for found in _IDENTIFIER.finditer(sentence)]
    if not sentence.isascii():
        spans += _unspaced_names(sentence)
    found: dict[str, Mention] = {}
    for start, end in sorted(spans):
        if is_meaningful(key := name_key(sentence[start:end])):
            found.setdefault(key, Mention(key, " ".join(sentence[start:end].split()), start, end))
    return list(found.values())


def _capitalised_runs(sentence: str, tokens: Sequence[re.Match[str]]) -> Iterator[tuple[int, int]]:
    at = 0
    while at < len(tokens):
        word = tokens[at].group()
        if not word[0].isupper() or (word.lower() in STOP_WORDS and not _is_initial(sentence, tokens[at])):
            at += 1
            continue
        end = _run_end(sentence, tokens, at)
        opens = _STARTS_CLAUSE.search(sentence, max(0, tokens[at].start() - 12), tokens[at].start())
        if end - at > 1 or not opens or _is_name_despite_its_place(sentence, tokens[at]):
            yield at, end
        titles = [n for n in range(at, end - 1) if tokens[n].group().lower() in TITLES]
        if titles and tokens[titles[-1] + 1].group() not in CONNECTORS:
            yield titles[-1] + 1, end
        # "Duke of Wellington" also names Wellington.
        parts = [at - 1, *(n for n in range(at, end) if tokens[n].group() in ("of", "the")), end]
        if len(parts) > 2:
            last, first = parts[-2] + 1, parts[1]
            yield last, end
            if first - at > 1:
                yield at, first
        at = end


def _run_end(sentence: str, tokens: Sequence[re.Match[str]], start: int) -> int:
    end = start + 1
    for at in range(start + 1, min(len(tokens), start + LONGEST_NAME)):
        previous, word = tokens[at - 1].group(), tokens[at].group()
        gap = sentence[tokens[at - 1].end() : tokens[at].start()]
        shortened = gap.rstrip() == "." and (len(previous) == 1 or previous.lower() in ABBREVIATIONS)
        if not shortened and not _JOINT.fullmatch(gap):
            break
        is_pronoun = word == "I" and (gap != " " or _ACTS.match(sentence, tokens[at].end()))
        if word[0].isupper() and not is_pronoun:
            end = at + 1
        elif word.isdigit() and len(word) < 4 and end == at and previous.lower() not in CALENDAR:
            following = tokens[at + 1].group().lower() if at + 1 < len(tokens) else ""
            return end if following in CALENDAR else at + 1
        elif word not in CONNECTORS or at - end > 1:
            break
    return end


def _is_initial(sentence: str, token: re.Match[str]) -> bool:
    return (
        len(token.group()) == 1
        and sentence[token.end() : token.end() + 1] in (".", "'", "’")
        and token.group() != "I"
    )


def _is_name_despite_its_place(sentence: str, token: re.Match[str]) -> bool:
    """Any word is capitalised at the start of a sentence, so one word there needs more to go on."""
    word = token.group()
    if not word[1:].islower():
        return True
    return bool(_ACTS.match(sentence, token.end())) and not _COMMON_ENDING.search(word)


def unspaced_tags(text: str) -> list[tuple[str, str]]:
    """Chinese words, each with its part of speech."""
    import rjieba  # its dictionary loads only for text that needs it

    return list(rjieba.tag(text))


def _unspaced_names(sentence: str) -> Iterator[tuple[int, int]]:
    for run in UNSPACED_RUN.finditer(sentence):
        at = run.start()
        for word, tag in unspaced_tags(run.group()):
            if len(word) > 1 and tag.startswith(_UNSPACED_NAME_TAGS):
                yield at, at + len(word)
            at += len(word)
