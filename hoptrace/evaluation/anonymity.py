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
from hoptrace.evaluation.placeholders import PLACEHOLDER, Disguise, disguise_for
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
class _Clue:
    """A sentence that names `target` once."""

    document_id: str
    sentence: str
    target: str


def anonymised(path: Path, count: int, with_reversion: bool) -> Dataset:
    """Each passage becomes a document. The kinds of question take turns; seeded, so the same each time."""
    passages = [
        (piece.passage.text, [document.text[start:end] for start, end in piece.sentences])
        for file in find_files([path], Path(".hoptrace"))
        for document in read_documents(file)
        for piece in split_document(document)
    ]
    disguise = disguise_for([sentence for _, sentences in passages for sentence in sentences])
    documents: dict[str, Document] = {}
    clues: list[_Clue] = []
    for text, sentences in passages:
        id = content_id(hidden := disguise.apply(text))
        documents[id] = Document(id, hidden)
        clues += (clue for sentence in sentences for clue in _clues(id, disguise.apply(sentence)))
    dice = random.Random(0)
    kinds = ("cloze", "choice", "reversion") if with_reversion else ("cloze", "choice")
    examples = tuple(
        _example(kinds[number % len(kinds)], clue, disguise, dice)
        for number, clue in enumerate(_varied(clues, dice)[:count])
    )
    if not examples:
        raise InputError(f"{path} has no sentence with a recurring name to make a question from.")
    return Dataset(f"{path.stem}, anonymised", tuple(documents.values()), examples, hidden=disguise.originals)


def _clues(document_id: str, sentence: str) -> Iterator[_Clue]:
    sentence = " ".join(_QUOTATION_MARK.sub("", sentence).split())
    names = Counter(found[0] for found in PLACEHOLDER.finditer(sentence))
    if size(sentence) in SENTENCE_SIZES:
        yield from (_Clue(document_id, sentence, name) for name, uses in names.items() if uses == 1)


def _blanked(clue: _Clue) -> str:
    return re.sub(rf"{clue.target}(?!\d)", BLANK, clue.sentence)


def _varied(clues: list[_Clue], dice: random.Random) -> list[_Clue]:
    """Names take turns, so that guessing the hero scores little. No sentence serves twice."""
    repeats = Counter(map(_blanked, clues))
    by_target = defaultdict(list)
    for clue in dice.sample(clues, len(clues)):
        if repeats[_blanked(clue)] == 1:
            by_target[clue.target].append(clue)
    by_sentence: dict[str, _Clue] = {}
    for clue in filter(None, chain.from_iterable(zip_longest(*by_target.values()))):
        by_sentence.setdefault(clue.sentence, clue)
    return list(by_sentence.values())


def _example(kind: str, clue: _Clue, disguise: Disguise, dice: random.Random) -> Example:
    is_chinese, sort = bool(UNSPACED_RUN.search(clue.sentence)), clue.target.rstrip("0123456789")
    question = ASKING[sort][is_chinese].format(_blanked(clue))
    answers: tuple[str, ...] = (clue.target,)
    present = {found[0] for found in PLACEHOLDER.finditer(clue.sentence)}
    others = [name for name in disguise.originals if name.startswith(sort) and name not in present]
    if kind == "reversion":
        question = REVERTING[is_chinese].format(clue.sentence, clue.target)
        answers = disguise.originals[clue.target]
    elif kind == "choice" and len(others) >= OPTIONS - 1:
        options = dice.sample([clue.target, *dice.sample(others, OPTIONS - 1)], OPTIONS)
        question += CHOOSING[is_chinese].format(("、" if is_chinese else ", ").join(options))
    else:
        kind = "cloze"
    return Example(content_id(question), question, answers, (clue.document_id,), kind)
