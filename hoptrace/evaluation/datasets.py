"""A data set: the corpus to index, and the labelled questions, which are never indexed."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.errors import InputError
from hoptrace.domain.hashing import content_id
from hoptrace.ingest.files import read_file
from hoptrace.ingest.records import Record, read_records

GRAPH_FILES = ("triples.tsv", "triples.csv", "triples.jsonl", "nodes.csv", "relationships.csv")


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    question: str
    answers: tuple[str, ...] = ()  # spellings of one answer; for a graph with no text, the whole answer set
    supporting: tuple[str, ...] = ()  # document ids
    type: str = ""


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

    def sample(self, size: int | None, type: str | None = None) -> "Dataset":
        """Questions spread evenly over the file. The corpus stays whole."""
        chosen = [example for example in self.examples if type in (None, example.type)]
        if not chosen:
            types = ", ".join(sorted({example.type for example in self.examples} - {""})) or "none"
            raise InputError(f"No question has the type {type}. The types are: {types}.")
        size = min(size or len(chosen), len(chosen))
        return replace(self, examples=tuple(chosen[at * len(chosen) // size] for at in range(size)))


def read_folder(folder: Path) -> Dataset:
    files = {file.name.lower(): file for file in folder.iterdir()}
    graph_files = tuple(files[name] for name in GRAPH_FILES if name in files)
    if "questions.jsonl" not in files or not (graph_files or "corpus.jsonl" in files):
        raise InputError(f"{folder} needs questions.jsonl, and corpus.jsonl or a graph's files.")
    documents = read_documents(files["corpus.jsonl"].resolve()) if "corpus.jsonl" in files else []
    known = {document.id for document in documents}
    examples = tuple(_example(record, known) for record in read_records(files["questions.jsonl"]))
    if not examples:
        raise InputError(f"{files['questions.jsonl']} holds no question.")
    return Dataset(folder.resolve().name, tuple(documents), examples, graph_files)


def write_folder(dataset: Dataset, folder: Path) -> None:
    """Writes the format that `read_folder` reads, plus the anonymised names in names.jsonl."""
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "corpus.jsonl", ({"id": item.id, "text": item.text} for item in dataset.documents))
    _write(folder / "questions.jsonl", map(asdict, dataset.examples))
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


def _example(record: Record, documents: set[str]) -> Example:
    if not (question := record.text("question")):
        raise InputError(f"{record.place}: the record has no question.")
    supporting = tuple(record.texts("supporting"))
    if unknown := [id for id in supporting if id not in documents]:
        raise InputError(f"{record.place}: the supporting id {unknown[0]!r} is not in the corpus.")
    answers = tuple(record.texts("answers", "answer"))
    return Example(
        record.text("id") or f"line {record.line}", question, answers, supporting, record.text("type")
    )
