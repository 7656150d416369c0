"""The reader's best span for one question, with the signals that say whether to believe it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from hoptrace.domain.documents import Span
from hoptrace.offline.intent import Intent
from hoptrace.offline.lookup import Found
from hoptrace.offline.quantities import amount_in
from hoptrace.offline.reader import Reader
from hoptrace.offline.sentence_ranker import Quote, full_text
from hoptrace.text.words import STOP_WORDS, padded, terms, words
from hoptrace.tools.cypher.similarity import Similarity, content_words
from hoptrace.tools.evidence.evidence import Source
from hoptrace.tools.search.codes import codes_in, has_only_variants
from hoptrace.tools.search.search import Search

PASSAGES_READ = 3
SUREST = 12  # log odds of a span over no answer, past which more says nothing
WORDS_OF_TWO_STEPS = 2  # besides names
SAME_WORD = 0.6  # cosine, before "it", which makes "led" a verb
WORDS_OF_A_NAME = 3  # a longer answer is likelier to be wrong
NAME_MATCH = 85  # of 100; texts add middle names, and questions drop or misspell them
# The reader is asked these of the answer's sentence, to tell what kind of thing the answer is.
KINDS = {"person": "Who?", "place": "Where?", "date": "When?"}


@dataclass(frozen=True)
class Candidate:
    text: str
    span: Span  # of those words
    sentence: Span
    source: Source  # of that sentence
    group: tuple[Source, ...]  # all that the reader saw with it
    signals: dict[str, float]


@dataclass(frozen=True)
class ShortAnswers:
    search: Search
    reader: Reader
    similarity: Similarity

    def candidates(self, finding: Found, quotes: Sequence[Quote]) -> list[Candidate]:
        """One for each passage or chain that is about the thing asked, best first."""
        intent = finding.intent
        if not self.reader.can_read(intent.text):
            return []
        coverage = self.search.lexicon.coverage(finding.focus)
        kinds = re.findall(
            r"(?i)\b(?:what|which) (\w+)", intent.text
        )  # an answer need not say "year" to be one
        found = []
        for group in _groups(finding, quotes):
            if candidate := self._read(finding, group):
                source, end = candidate.source, candidate.sentence.end
                own = (q for q in quotes if q.source is source and q.span.start < end <= q.span.end)
                text = " ".join(map(full_text, group))
                covered = coverage(" ".join([text, *kinds, *self._inflected_in(text, intent.text)]))
                candidate.signals.update(
                    words=covered,
                    missed_words=math.log1p((1 - covered) * len(terms(intent.text))),
                    quote=next(own, quotes[-1]).score,
                    rank=math.log(1 + finding.sources.index(source)),
                    answer_length=math.log(max(1, len(words(candidate.text)) / WORDS_OF_A_NAME)),
                )
                found.append(candidate)
        return sorted(
            found, key=lambda c: -(c.signals["margin"] + 10 * c.signals["words"] - c.signals["rank"])
        )

    def _inflected_in(self, text: str, question: str) -> Iterator[str]:
        """The question's words that the text has in a form which no stemmer joins, as "wrote" and "written".

        The first letter must agree, since opposites such as "father" and "mother" embed alike too.
        """
        held, stems = set(content_words(text)), set(terms(text))
        for word in content_words(question):
            forms = () if stems.issuperset(terms(word)) else (other for other in held if other[0] == word[0])
            if any(self.similarity.of_texts(f"{word} it", f"{other} it") >= SAME_WORD for other in forms):
                yield word

    def is_of_kind(self, candidate: Candidate, wanted: str) -> bool:
        sentence = candidate.source.text_of(candidate.sentence).replace("\n", " ")
        if wanted not in KINDS or (start := sentence.find(candidate.text)) < 0:
            return True
        end = start + len(candidate.text)
        return wanted == max(KINDS, key=lambda kind: self.reader.odds_of(KINDS[kind], sentence, start, end))

    def _read(self, finding: Found, group: Sequence[Source]) -> Candidate | None:
        text, starts, codes = "", [], codes_in(finding.intent.text)
        for source in group:
            text += f"{source.passage.heading}: " if source.passage.heading else ""
            starts.append(len(text))
            text += source.passage.text.replace("\n", " ") + " "
        for pick in self.reader.read(finding.focus, text):
            short = _tidy(text[pick.start : pick.end])
            for source, offset in zip(group, starts, strict=True):
                start = source.passage.start + pick.start - offset
                sentence = next((s for s in source.sentences if s.start <= start < s.end), None)
                if not sentence or has_only_variants(source.text_of(sentence), codes):
                    continue
                if pick.start >= offset and _can_answer(short, finding.intent):
                    margin = min(pick.margin, SUREST)
                    signals = {"margin": margin, "sureness": max(0, margin) * pick.share}
                    first = start + max(0, text[pick.start : pick.end].find(short))
                    span = replace(sentence, start=first, end=min(sentence.end, first + len(short)))
                    return Candidate(short, span, sentence, source, tuple(group), signals)
        return None


def agree(first: str, second: str) -> bool:
    return padded(first) in padded(second) or padded(second) in padded(first)


def numbers_in(question: str) -> list[str]:
    return re.findall(r"\b\d{2,}\b", question)


def holds_name(text: str, name: str) -> bool:
    held, wanted = padded(text), padded(name)
    is_near = len(wanted) > 8 and len(held) >= len(wanted) and fuzz.partial_ratio(wanted, held) >= NAME_MATCH
    return is_near or set(terms(name)) <= set(terms(text)) or wanted in held


def _groups(finding: Found, quotes: Sequence[Quote]) -> Iterator[Sequence[Source]]:
    """What holds every name and number of the question: single passages, and the best chain."""
    intent = finding.intent
    numbers = numbers_in(intent.text)

    def is_about_it(group: Sequence[Source]) -> bool:
        text = " ".join(map(full_text, group))
        return all(holds_name(text, name) for name in intent.names) and all(n in text for n in numbers)

    likeliest = {
        source.passage.id: source
        for source in (*(quote.source for quote in quotes[:3]), *finding.sources[:3])
    }
    yield from [[source] for source in likeliest.values() if is_about_it([source])][:PASSAGES_READ]
    if (chain := chain_of(finding)) and is_about_it(chain):
        yield chain


def chain_of(finding: Found) -> list[Source]:
    """The best chain's passages. A shared word is no reason to read on: the question must say enough for two
    steps, and each step must go to what a passage is about."""
    intent, chain = finding.intent, finding.chain[:3]
    said = set(terms(intent.text)) - set(terms(" ".join(intent.names)))
    is_linked = all(
        name and (holds_name(s.passage.heading, name) or padded(s.passage.text).startswith(f" {name} "))
        for s, name in chain[1:]
    )
    return (
        [source for source, _ in chain] if chain[1:] and len(said) >= WORDS_OF_TWO_STEPS and is_linked else []
    )


def _can_answer(short: str, intent: Intent) -> bool:
    """Not in the question's own words, unless it offers a choice; and a number where one is asked for."""
    if options := intent.options:
        return any(agree(short, name) for name in options.names)
    if set(words(short)) <= {*words(intent.text), *STOP_WORDS}:
        return False
    return intent.wanted != "count" or amount_in(short) is not None


def _tidy(span: str) -> str:
    text = re.sub(r"[`*|]", "", " ".join(span.split())).strip(' ,;:"“”')
    text = text.partition("(")[0].strip() if text.count("(") > text.count(")") else text
    return text.removesuffix(".") if text.count(".") == 1 else text
