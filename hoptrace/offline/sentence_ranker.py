"""Answers one simple question from retrieved passages, with the extractive reader or without it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA

from hoptrace.domain.answers import Finding
from hoptrace.domain.documents import Span
from hoptrace.domain.plans import Intent, Move
from hoptrace.offline.quantities import amount_in
from hoptrace.offline.reader import Reader
from hoptrace.text.names import CALENDAR
from hoptrace.text.words import STOP_WORDS, UNSPACED_RUN, size, terms, words
from hoptrace.tools.cypher.similarity import Similarity
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.search.search import Search

RANK_PENALTY = 1.0  # in the reader's log odds, for each place down the ranking
CERTAIN = 9.0  # log odds at which no further passage is read
SHORTEST_QUOTE = 30  # characters; less is a fragment, unless nothing else will do
ROOT = 5  # letters
WITHIN_REACH = 0.15  # the lead, by shared terms, that a sentence's meaning can overturn
COVERAGE_WORTH = 10.0  # in the reader's log odds, for passages that hold all of the question's terms

# "When" may be answered by "after the war", and "Which film won that year?" asks for no year.
_ASKS_FOR_A_DATE = re.compile(r"\b[Ww]h(?:at|ich) (?:(?:is|was) the (?:birth )?)?(?:year|date|birthday)\b")
_Scored = tuple[float, str, Span]


@dataclass(frozen=True)
class Picked:
    text: str
    span: Span  # its sentence
    sources: tuple[Source, ...]  # all that the reader saw
    margin: float
    share: float


@dataclass(frozen=True)
class SentenceRanker:
    search: Search
    similarity: Similarity
    reader: Reader | None

    def pick(self, part: Move, groups: Sequence[Sequence[Source]]) -> Picked | None:
        """The reader's best span. Each group of passages is read as one text, the likeliest first."""
        if self.reader is None or UNSPACED_RUN.search(part.text):  # the reader knows only English
            return None
        best, most = None, -math.inf
        for rank, group in enumerate(groups):
            # A passage that holds half of a question answers that half, and the reader is sure of it.
            lacking = COVERAGE_WORTH * (1 - self.coverage(part.text, group))
            if (picked := self._pick(self.reader, part, group, rank)) and picked.margin - lacking > most:
                best, most = picked, picked.margin - lacking
            if best and best.margin > CERTAIN:
                break
        return best

    def _pick(self, reader: Reader, part: Move, group: Sequence[Source], rank: int) -> Picked | None:
        text, places = _joined(group)
        for pick in reader.read(part.text, text):
            short = _tidy(text[pick.start : pick.end])
            for source, offset in places:
                inside = offset <= pick.start and pick.end <= offset + len(source.passage.text)
                if inside and _can_answer(short, part):
                    start = source.passage.start + pick.start - offset
                    sentence = next(span for span in source.sentences if start < span.end)
                    return Picked(
                        short, sentence, tuple(group), pick.margin - rank * RANK_PENALTY, pick.share
                    )
        return None

    def coverage(self, question: str, sources: Sequence[Source]) -> float:
        """The share of the question's terms, weighted by rarity, that the passages hold."""
        weights = self.search.lexicon.rarity(terms(question))
        held = {term[:ROOT] for source in sources for term in terms(full_text(source))}
        covered = sum(weight for term, weight in weights.items() if term[:ROOT] in held)
        return covered / (sum(weights.values()) or 1)

    def completing(self, question: str, quoted: Sequence[Span], sources: Sequence[Source]) -> list[Span]:
        """The one sentence, if any, that holds a good part of the question which the quotes lack."""
        weights = self.search.lexicon.rarity(terms(question))
        held = {
            span: set(terms(f"{source.passage.heading} {text}"))
            for source in sources
            for span in source.sentences
            if _can_be_quoted(text := source.text_of(span), source)
        }
        lacking = weights.keys() - {term for span in quoted for term in held[span]}
        gains = {span: sum(weights[term] for term in sorted(lacking & own)) for span, own in held.items()}
        best = max(gains, key=gains.__getitem__)
        return [best] if gains[best] > 0.15 * sum(weights.values()) else []

    def closest(self, question: str, sources: Sequence[Source]) -> list[Source]:
        """Ordered by their best sentence. In a long text the question's words are in many passages,
        far apart."""
        best = self.best_sentences(question, sources, 3 * len(sources))
        return list({s.passage.id: s for _, span in best for s in sources if s.holds(span)}.values())

    def best_sentence(self, question: str, source: Source) -> list[Span]:
        """One, or none where nothing can be quoted. Meaning decides only where no term is shared."""
        contenders = self._contenders(question, [source], 1)
        if contenders[1:] and set(terms(question)).isdisjoint(terms(contenders[0][1])):
            return [self._by_meaning(question, contenders)[0][1]]
        return [span for *_, span in contenders[:1]]

    def best_sentences(
        self, question: str, sources: Sequence[Source], count: int
    ) -> list[tuple[float, Span]]:
        """By shared terms and by meaning, best first."""
        return self._by_meaning(question, self._contenders(question, sources, count))[:count]

    def _contenders(self, question: str, sources: Sequence[Source], count: int) -> list[_Scored]:
        """By shared terms. To embed a sentence costs far more, so only those that it could favour go on."""
        weights = self.search.lexicon.rarity(terms(question))
        total = sum(weights.values()) or 1.0
        scored = []
        for rank, source in enumerate(sources):
            above = set(terms(source.passage.heading))
            for span in source.sentences:
                if _can_be_quoted(text := source.text_of(span), source):
                    own = set(terms(text))
                    held = sum(w * (1 if t in own else 0.5 * (t in above)) for t, w in weights.items())
                    wordy = {term for term in own if not term.isdigit()}
                    focus = len(wordy & weights.keys()) / max(1, len(wordy))  # it says little else
                    slight = text.startswith(("```", "~~~")) or size(text) < SHORTEST_QUOTE
                    scored.append((held / total + 0.25 * focus - 0.04 * rank - 0.4 * slight, text, span))
        scored.sort(key=lambda item: -item[0])
        floor = scored[:count][-1][0] - WITHIN_REACH if scored else 0.0
        return [item for item in scored[: 4 * count + 4] if item[0] >= floor]

    def _by_meaning(self, question: str, scored: Sequence[_Scored]) -> list[tuple[float, Span]]:
        ranked = [(share + self.similarity.of_texts(question, text), span) for share, text, span in scored]
        return sorted(ranked, key=lambda item: -item[0])


def absent_names(intent: Intent, sources: Sequence[Source]) -> list[str]:
    """Names in the question that no passage holds."""
    texts = [full_text(source) for source in sources]
    return [name for name in intent.names if not any(holds_name(text, name) for text in texts)]


@lru_cache(maxsize=256)
def holds_name(text: str, name: str) -> bool:
    """Most of its words, close together: texts add middle names, and questions drop or misspell them."""
    held = words(text)
    parts = [part for part in words(name) if len(part) > 1 and part != "the"] or words(name)
    if f" {' '.join(parts)} " in f" {' '.join(held)} ":
        return True
    places = [[at for at, word in enumerate(held) if _is_spelling(word, part)] for part in parts]
    if len(parts) == 2 and any(at and held[at - 1][:2] == parts[0][:2] for at in places[1]):
        return True  # "Ed Solomon" for "Edward Solomon"
    # In "Engineer Ann Lee" a word that is no part of the name has joined it, and the text has it elsewhere.
    needed = len(parts) - 1 if len(parts) == 3 and all(places) else 0.75 * len(parts)
    reach = len(parts) + 3
    return any(
        sum(any(0 <= at - start <= reach for at in found) for found in places) >= needed
        for starts in places
        for start in starts
    )


def _is_spelling(word: str, part: str) -> bool:
    near = (
        len(part) > 4
        and word[0] == part[0]
        and OSA.distance(word, part, score_cutoff=2) <= 1 + (word[:5] == part[:5])
    )
    return word == part or near


def sources_of(finding: Finding, evidence: Evidence) -> tuple[list[Source], list[Source]]:
    """Its ranked passages, and those of its best chain."""
    chained = [step.passage_id for step in finding.chain.steps] if finding.chain else []
    ranked, chain = (
        [evidence.sources[i] for i in ids if i in evidence.sources] for ids in (finding.passage_ids, chained)
    )
    return ranked, chain


def _can_be_quoted(sentence: str, source: Source) -> bool:
    """Not a question, and not the passage's own heading."""
    is_heading = sentence.startswith("#") or " ".join(words(source.passage.heading)).endswith(
        " ".join(words(sentence))
    )
    return not is_heading and not sentence.rstrip("”’'\"").endswith("?")


def _can_answer(short: str, part: Move) -> bool:
    """Not in the question's own words, unless it offers a choice; and of the kind that is asked for."""
    own, question, wanted = set(words(short)), part.text, part.intent.wanted
    if " or " not in question and own <= {*words(question), *STOP_WORDS}:
        return False
    is_date = bool(own) and all(word.isdigit() or word in CALENDAR for word in own)
    if wanted == "count":
        return amount_in(short) is not None or not own.isdisjoint(("dozen", "hundred", "thousand", "no"))
    if _ASKS_FOR_A_DATE.search(question):
        return any(word[0].isdigit() or word in CALENDAR for word in own)
    return bool(own) and not (is_date and (wanted == "person" or question.lower().startswith("where")))


def full_text(source: Source) -> str:
    return f"{source.about}\n{source.passage.heading}\n{source.passage.text}"


def _joined(group: Sequence[Source]) -> tuple[str, list[tuple[Source, int]]]:
    text, places = "", []
    for source in group:
        text += f"{source.passage.heading}: " if source.passage.heading else ""
        places.append((source, len(text)))
        text += source.passage.text.replace("\n", " ") + " "
    return text, places


def _tidy(span: str) -> str:
    text = re.sub(r"[`*]", "", " ".join(span.split())).strip(' ,;:"“”')
    text = text.partition("(")[0].strip() if text.count("(") > text.count(")") else text
    return text.removesuffix(".") if text.count(".") == 1 else text
