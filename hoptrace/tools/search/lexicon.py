"""What the corpus knows of a question's words and names."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from hoptrace.domain.documents import Passage
from hoptrace.stores.ledger import Ledger
from hoptrace.text.names import find_names, is_proper, name_key
from hoptrace.text.words import WORD, fold, terms, words
from hoptrace.tools.search.bm25 import Bm25
from hoptrace.tools.search.question import ROOT_LETTERS, find_anchors, respell


class Lexicon:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._bm25_at = lru_cache(maxsize=1)(lambda revision: Bm25(ledger.words))

    def bm25(self) -> Bm25:
        """Call it inside a read, and use it there."""
        return self._bm25_at(self._ledger.changes.revision())

    def rarity(self, wanted: Sequence[str]) -> dict[str, float]:
        """Each term's inverse document frequency."""
        with self._ledger.read():
            bm25 = self.bm25()
            return {term: bm25.postings(term).idf for term in wanted}

    def coverage(self, question: str) -> Callable[[str], float]:
        """Gives the share of the question's terms, weighted by rarity, that a text holds."""
        weights = [(term[:ROOT_LETTERS], worth) for term, worth in self.rarity(terms(question)).items()]
        total = sum(worth for _, worth in weights) or 1.0

        def share(text: str) -> float:
            held = {term[:ROOT_LETTERS] for term in terms(text)}
            return sum(worth for root, worth in weights if root in held) / total

        return share

    def respelt(self, text: str) -> str:
        """With each misspelt name as the corpus spells it."""
        with self._ledger.read():
            bm25 = self.bm25()

            def spelling(word: re.Match[str]) -> str:
                near = respell(fold(word[0]), self._ledger, bm25)
                return word[0] if near is None else near.capitalize()

            return WORD.sub(spelling, text)

    def names_in(self, text: str) -> list[tuple[int, int]]:
        """Offsets of the names in a question, the surest first: those of the corpus, then
        capitalised runs."""
        tokens = list(WORD.finditer(text))
        with self._ledger.read():
            anchors = find_anchors([fold(token.group()) for token in tokens], self._ledger, self.bm25())
        sure = [a for a in anchors if a.specificity > 0.4 and is_proper(a.use.name)]
        sure.sort(key=lambda anchor: (not anchor.use.about, anchor.start - anchor.end))
        spans = [(tokens[anchor.start].start(), tokens[anchor.end - 1].end()) for anchor in sure]
        spans += [(name.start, name.end) for name in find_names(text)]
        return [(start - 4 * text.endswith("The ", 0, start), end) for start, end in spans]

    def anchor_keys(self, text: str) -> list[str]:
        """The corpus's names that a question holds, the most telling first."""
        with self._ledger.read():
            anchors = find_anchors(words(text), self._ledger, self.bm25())
        return [
            a.key
            for a in sorted(anchors, key=lambda a: -a.specificity)
            if a.specificity > 0.15 and is_proper(a.use.name)
        ]

    def introducing(self, term: str) -> list[Passage]:
        """The first passages of the document, or the section, that is about `term`."""
        with self._ledger.read():
            use = self._ledger.names.uses([name_key(term)], 0).get(name_key(term))
            about = self._ledger.passages.by_number(use.about if use else ()).values()
        sizes = Counter(passage.document_id for passage in about)
        return sorted(about, key=lambda p: (-sizes[p.document_id], p.document_id, p.start))[:3]
