"""Anonymity reversion: a data set made from any text, whose answers no model can have memorised."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from hoptrace.domain.documents import Document
from hoptrace.domain.errors import InputError
from hoptrace.domain.hashing import content_id
from hoptrace.evaluation.datasets import Dataset, Example, read_documents
from hoptrace.evaluation.placeholders import PLACEHOLDER, Anonymiser, anonymiser_for
from hoptrace.ingest.discovery import find_files
from hoptrace.text.passages import split_document
from hoptrace.text.words import UNSPACED_RUN, size

OPTIONS = 4
SENTENCE_SIZES = range(70, 240)
BLANK = "____"
# In English, and in Chinese.
ASKING = {
    "Person": ("Who fills the blank in “{}”?", "“{}”空白处是谁？"),
    "Place": ("Which place fills the blank in “{}”?", "“{}”空白处是哪里？"),
    "Name": ("Which name fills the blank in “{}”?", "“{}”空白处是什么？"),
}
CHOOSING = (" Choose from {}.", "选项：{}。")
REVERTING = ("Which original name does {1} hide in “{0}”?", "“{0}”中的{1}原名是什么？")
_QUOTATION_MARK = re.compile(r"[“”‘「」『』\"_]|(?<![A-Za-z0-9])['’]|['’](?![A-Za-z])")


@dataclass(frozen=True, slots=True)
class _Cloze:
    """A sentence that names `target` once."""

    document_id: str
    sentence: str
    target: str


def anonymised(path: Path, count: int, with_reversion: bool) -> Dataset:
    """Makes one document per passage. Question types alternate; sampling is seeded, so runs repeat."""
    passages = [
        (piece.passage.text, [document.text[start:end] for start, end in piece.sentences])
        for file in find_files([path], Path(".hoptrace"))
        for document in read_documents(file)
        for piece in split_document(document)
    ]
    anonymiser = anonymiser_for([sentence for _, sentences in passages for sentence in sentences])
    documents: dict[str, Document] = {}
    clozes: list[_Cloze] = []
    for text, sentences in passages:
        id = content_id(hidden := anonymiser.apply(text))
        documents[id] = Document(id, hidden)
        clozes += (cloze for sentence in sentences for cloze in _clozes(id, anonymiser.apply(sentence)))
    rng = random.Random(0)
    kinds = ("cloze", "choice", "reversion") if with_reversion else ("cloze", "choice")
    examples = tuple(
        _example(kinds[number % len(kinds)], cloze, anonymiser, rng)
        for number, cloze in enumerate(_varied(clozes, rng)[:count])
    )
    if not examples:
        raise InputError(f"{path} has no sentence with a recurring name to make a question from.")
    return Dataset(
        f"{path.stem}, anonymised", tuple(documents.values()), examples, hidden=anonymiser.originals
    )


def _clozes(document_id: str, sentence: str) -> Iterator[_Cloze]:
    sentence = " ".join(_QUOTATION_MARK.sub("", sentence).split())
    names = Counter(found[0] for found in PLACEHOLDER.finditer(sentence))
    if size(sentence) in SENTENCE_SIZES:
        yield from (_Cloze(document_id, sentence, name) for name, uses in names.items() if uses == 1)


def _blanked(cloze: _Cloze) -> str:
    return re.sub(rf"{cloze.target}(?!\d)", BLANK, cloze.sentence)


def _varied(clozes: list[_Cloze], rng: random.Random) -> list[_Cloze]:
    """Round-robin over names, so guessing the most frequent one scores little. No sentence is reused."""
    repeats = Counter(map(_blanked, clozes))
    by_target = defaultdict(list)
    for cloze in rng.sample(clozes, len(clozes)):
        if repeats[_blanked(cloze)] == 1:
            by_target[cloze.target].append(cloze)
    by_sentence: dict[str, _Cloze] = {}
    for cloze in filter(None, chain.from_iterable(zip_longest(*by_target.values()))):
        by_sentence.setdefault(cloze.sentence, cloze)
    return list(by_sentence.values())


def _example(kind: str, cloze: _Cloze, anonymiser: Anonymiser, rng: random.Random) -> Example:
    is_chinese, sort = bool(UNSPACED_RUN.search(cloze.sentence)), cloze.target.rstrip("0123456789")
    question = ASKING[sort][is_chinese].format(_blanked(cloze))
    answers: tuple[str, ...] = (cloze.target,)
    present = {found[0] for found in PLACEHOLDER.finditer(cloze.sentence)}
    others = [name for name in anonymiser.originals if name.startswith(sort) and name not in present]
    if kind == "reversion":
        question = REVERTING[is_chinese].format(cloze.sentence, cloze.target)
        answers = anonymiser.originals[cloze.target]
    elif kind == "choice" and len(others) >= OPTIONS - 1:
        options = rng.sample([cloze.target, *rng.sample(others, OPTIONS - 1)], OPTIONS)
        question += CHOOSING[is_chinese].format(("、" if is_chinese else ", ").join(options))
    else:
        kind = "cloze"
    return Example(content_id(question), question, answers, (cloze.document_id,), kind)
