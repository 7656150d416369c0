"""A data set: the corpus to index, and the labelled questions, which are never indexed."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.errors import InputError
from hoptrace.domain.hashing import content_id
from hoptrace.evaluation.evidence import Evidence, locate
from hoptrace.ingest.discovery import find_files, resolved
from hoptrace.ingest.files import read_file
from hoptrace.ingest.records import Record, read_records

GRAPH_FILES = ("triples.tsv", "triples.csv", "triples.jsonl", "nodes.csv", "relationships.csv")
ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant"}

History = tuple[tuple[str, str], ...]  # the role and text of each earlier turn


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    question: str
    answers: tuple[str, ...] = ()  # spellings of one answer; for a graph with no text, the whole answer set
    supporting: tuple[str, ...] = ()  # document ids
    type: str = ""
    evidence: tuple[Evidence, ...] = ()
    history: History = ()
    unanswerable: bool = False

    @property
    def earlier(self) -> list[str]:
        """What the user said before the question."""
        return [text for role, text in self.history if role == "user"]

    @property
    def can_be_graded(self) -> bool:
        return bool(self.answers) or self.unanswerable


@dataclass(frozen=True)
class Dataset:
    name: str
    documents: tuple[Document, ...]
    examples: tuple[Example, ...]
    graph_files: tuple[Path, ...] = ()
    hidden: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # if anonymised: names by placeholder

    def corpus_id(self) -> str:
        """A hash of the indexed content: equal for data sets with the same corpus."""
        texts = [(document.id, document.title, document.text, document.date) for document in self.documents]
        return content_id(texts, *(file.read_bytes() for file in self.graph_files))

    def with_gaps(self) -> list[Example]:
        """The questions with a supporting passage that the corpus lacks."""
        held = {document.id for document in self.documents}
        return [example for example in self.examples if not held.issuperset(example.supporting)]

    def lost_phrases(self) -> list[str]:
        """Those that are nowhere in their documents' text, so that no search can find them."""
        items = (item for example in self.examples for item in example.evidence)
        return [item.phrase for item in items if not (item.spans or item.rows or item.pages)]

    def has_history(self) -> bool:
        return any(example.earlier for example in self.examples)

    def without_titles(self) -> "Dataset":
        return replace(self, documents=tuple(replace(document, title="") for document in self.documents))

    def in_lower_case(self) -> "Dataset":
        return replace(self, examples=tuple(replace(e, question=e.question.lower()) for e in self.examples))

    def with_missing_evidence(self) -> "Dataset":
        """Takes one supporting passage of each question out of the corpus, so that none can be answered."""
        gone: set[str] = set()
        for example in self.examples:
            if example.supporting and gone.isdisjoint(example.supporting):
                gone.add(min(example.supporting))
        return replace(
            self, documents=tuple(document for document in self.documents if document.id not in gone)
        )

    def sample(self, size: int | None, type: str | None = None, seed: int | None = None) -> "Dataset":
        """Questions spread evenly over the file, or drawn by `seed`. The corpus stays whole."""
        chosen = [example for example in self.examples if type in (None, example.type)]
        if not chosen:
            types = ", ".join(sorted({example.type for example in self.examples} - {""})) or "none"
            raise InputError(f"No question has the type {type}. The types are: {types}.")
        size = min(size or len(chosen), len(chosen))
        if seed is not None:
            random.Random(seed).shuffle(chosen)  # so a larger sample holds a smaller one
            return replace(self, examples=tuple(chosen[:size]))
        return replace(self, examples=tuple(chosen[at * len(chosen) // size] for at in range(size)))


def read_folder(folder: Path, questions: Path | None = None) -> Dataset:
    """`questions` is looked for in the folder first."""
    files = {file.name.lower(): file for file in folder.iterdir()}
    graph_files = tuple(files[name] for name in GRAPH_FILES if name in files)
    if questions and (folder / questions).exists():
        questions = folder / questions
    questions = questions or files.get("questions.jsonl")
    folders = [file for name, file in files.items() if file.is_dir() and not name.startswith(".")]
    docs = folders[0] if len(folders) == 1 else files.get("docs")
    if not questions or not (graph_files or docs or "corpus.jsonl" in files):
        raise InputError(
            f"{folder} needs questions.jsonl, and corpus.jsonl, a folder named docs or a graph's files."
        )
    if not questions.is_file():
        raise InputError(f"No such file of questions: {questions}")
    documents = read_documents(files["corpus.jsonl"].resolve()) if "corpus.jsonl" in files else []
    named: dict[str, list[Document]] = defaultdict(list)
    if docs and not documents and not graph_files:
        for file in find_files([docs], Path(".hoptrace")):
            documents += (own := read_documents(file))
            for start in range(1, len(file.parts)):  # a label may give any end of the path
                named["/".join(file.parts[start:])] += own
        if not documents:
            raise InputError(f"{resolved(docs)} holds no file.")
    named |= {document.id: [document] for document in documents}
    examples = tuple(_example(record, named) for record in read_records(questions))
    if not examples:
        raise InputError(f"{questions} holds no question.")
    return Dataset(folder.resolve().name, tuple(documents), examples, graph_files)


def write_folder(dataset: Dataset, folder: Path) -> None:
    """Writes the format that `read_folder` reads, plus the anonymised names in names.jsonl."""
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "corpus.jsonl", ({"id": item.id, "text": item.text} for item in dataset.documents))
    fields = ("id", "question", "answers", "supporting", "type")
    _write(
        folder / "questions.jsonl", ({name: getattr(e, name) for name in fields} for e in dataset.examples)
    )
    _write(
        folder / "names.jsonl", ({"placeholder": p, "names": names} for p, names in dataset.hidden.items())
    )


def read_documents(file: Path) -> list[Document]:
    """Raises on any unreadable document, since a score on a partial corpus would mislead."""
    documents = []
    for item in read_file(file):
        if isinstance(item, Failure):
            raise InputError(f"{item.source}: {item.reason}")
        documents.append(item)
    return documents


def _write(file: Path, records: Iterable[Mapping[str, object]]) -> None:
    file.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")


def _example(record: Record, named: Mapping[str, Sequence[Document]]) -> Example:
    def documents(name: str) -> Sequence[Document]:
        if name not in named:
            raise InputError(f"{record.place}: the supporting id {name!r} is not in the corpus.")
        if len({document.source for document in named[name]}) > 1:
            raise InputError(f"{record.place}: several files are named {name!r}. Give its folder too.")
        return named[name]

    if not (question := record.text("question")):
        raise InputError(f"{record.place}: the record has no question.")
    supporting = [document for name in record.texts("supporting", "file") for document in documents(name)]
    if record.texts("evidence") and not supporting:
        raise InputError(f"{record.place}: `evidence` needs the `supporting` documents that hold it.")
    evidence = [locate(phrase, supporting) for phrase in record.texts("evidence")]
    evidence += [_page(record, page, supporting) for page in record.texts("pages")]
    for file, phrase in _pairs(record, "phrases", "file", "phrase"):
        evidence.append(locate(phrase, documents(file), in_rows=True))
        supporting += documents(file)
    return Example(
        record.text("id") or f"line {record.line}",
        question,
        tuple(record.texts("answers", "answer")),
        tuple(dict.fromkeys(document.id for document in supporting)),
        record.text("type", "kind"),
        tuple(evidence),
        tuple(_history(record)),
        # With no `answers` at all, a question is only unlabelled.
        unanswerable=record.get("answers", "answer") == [] and not supporting,
    )


def _page(record: Record, page: str, supporting: Sequence[Document]) -> Evidence:
    if len(supporting) != 1:
        raise InputError(f"{record.place}: `pages` needs the one `file` that they are in.")
    [document] = supporting
    if not (page.isdecimal() and 1 <= int(page) <= len(document.page_starts)):
        raise InputError(f"{record.place}: {document.id} has no page {page}. Pages count from 1.")
    return Evidence(f"page {page}", (), pages=((document.id, int(page)),))


def _history(record: Record) -> Iterator[tuple[str, str]]:
    for role, text in _pairs(record, "history", "role", "content"):
        if role.lower() not in ROLES:
            raise InputError(f"{record.place}: a role in `history` is user or assistant, not {role!r}.")
        yield ROLES[role.lower()], text


def _pairs(record: Record, name: str, first: str, second: str) -> Iterator[tuple[str, str]]:
    items = record.get(name) or []
    for item in items if isinstance(items, list) else [items]:
        inner = Record(record.path, record.line, item if isinstance(item, dict) else {})
        if not (inner.text(first) and inner.text(second)):
            raise InputError(f"{record.place}: each item of `{name}` needs a `{first}` and a `{second}`.")
        yield inner.text(first), inner.text(second)
