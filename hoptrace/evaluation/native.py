"""The benchmarks' own files: HotpotQA, 2WikiMultiHopQA, MuSiQue and TriviaQA."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hoptrace.domain.documents import Document
from hoptrace.domain.errors import InputError
from hoptrace.domain.hashing import content_id
from hoptrace.evaluation.datasets import Dataset, Example, read_folder
from hoptrace.ingest.records import Record, read_records
from hoptrace.ingest.text_file import read_text

_HOPS = re.compile(r"\dhop")  # MuSiQue has no types, but its ids begin with the hop count


class _Paragraph(NamedTuple):
    title: str
    text: str
    supports: bool = False

    @property
    def id(self) -> str:
        """Ignores whitespace, since files join the same sentences in different ways."""
        return content_id(self.title, "".join(self.text.split()))


def read_dataset(path: Path, questions: Path | None = None) -> Dataset:
    """A file's corpus is NAME_corpus.json beside it, or else the paragraphs of all its questions."""
    if path.is_dir():
        return read_folder(path, questions)
    if not path.exists():
        raise InputError(f"No such file or folder: {path}")
    if questions:
        raise InputError(f"{path} holds its own questions. --questions goes with a folder.")
    beside = path.with_stem(f"{path.stem}_corpus")
    has_corpus = beside.exists()
    corpus = {paragraph.id: paragraph for paragraph in (_corpus(beside) if has_corpus else ())}
    examples: list[Example] = []
    for record in _questions(read_records(path)):
        try:
            paragraphs = list(_paragraphs(record))
            answers = tuple(dict.fromkeys(_answers(record)))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{record.place}: not a HotpotQA, 2WikiMultiHopQA, MuSiQue or TriviaQA record. "
                "For hoptrace's own format, name the folder."
            ) from error
        if not (question := record.text("question")):
            raise InputError(f"{record.place}: the record has no question.")
        if not has_corpus:
            corpus |= {paragraph.id: paragraph for paragraph in paragraphs if paragraph.text}
        # A supporting paragraph with a title but no text stays a label, so it counts as missed.
        supporting = {paragraph.id: paragraph for paragraph in paragraphs if paragraph.supports}
        if absent := [p.title for id, p in supporting.items() if p.text and id not in corpus]:
            raise InputError(f"{record.place}: the supporting paragraph {absent[0]!r} is not in {beside}.")
        id = record.text("id", "question_id") or f"question {len(examples) + 1}"
        type = record.text("type") or (hops[0] if (hops := _HOPS.match(id)) else "")
        examples.append(Example(id, question, answers, tuple(supporting), type))
    if not examples:
        raise InputError(f"{path} holds no question.")
    documents = tuple(Document(id, paragraph.text, paragraph.title) for id, paragraph in corpus.items())
    return Dataset(path.stem, documents, tuple(examples))


def _corpus(file: Path) -> Iterator[_Paragraph]:
    for record in read_records(file):
        if text := record.text("text"):
            yield _Paragraph(record.text("title"), text)
        elif record.fields and all(isinstance(value, list) for value in record.fields.values()):
            yield from (_Paragraph(title, _joined(sentences)) for title, sentences in record.fields.items())
        elif not record.text("title"):
            raise InputError(f"{record.place}: a paragraph needs a title and a text.")


def _questions(records: list[Record]) -> Iterator[Record]:
    for record in records:
        if isinstance(wrapped := record.get("Data"), list):  # TriviaQA
            yield from (Record(record.path, record.line, item) for item in wrapped if isinstance(item, dict))
        elif record.text("answerable").lower() not in ("false", "0"):  # MuSiQue has unanswerable twins
            yield record


def _paragraphs(record: Record) -> Iterator[_Paragraph]:
    paragraphs: Any = record.get("paragraphs")
    if paragraphs is not None:  # MuSiQue
        for item in (Record(record.path, record.line, fields) for fields in paragraphs):
            supports = item.text("is_supporting").lower() in ("true", "1")
            yield _Paragraph(item.text("title"), item.text("paragraph_text", "text"), supports)
    elif record.get("context") is not None:
        yield from _context(record.get("context"), record.get("supporting_facts") or [])
    else:
        yield from _evidence(record)


def _context(context: Any, facts: Any) -> Iterator[_Paragraph]:
    """HotpotQA and 2WikiMultiHopQA contexts: pairs as published, or columns as on Hugging Face."""
    titles = set(facts["title"] if isinstance(facts, dict) else (title for title, _ in facts))
    pairs = zip(context["title"], context["sentences"], strict=True) if isinstance(context, dict) else context
    given = [(title, _joined(sentences)) for title, sentences in pairs]
    lacking = [(title, "") for title in sorted(titles - {title for title, _ in given})]
    return (_Paragraph(title.strip(), text, title in titles) for title, text in (*given, *lacking))


def _evidence(record: Record) -> Iterator[_Paragraph]:
    """TriviaQA's evidence files are in a sibling folder of the questions' folder."""
    fields: Any = record.fields
    for kind, pages in (("wikipedia", fields["EntityPages"]), ("web", fields.get("SearchResults", []))):
        folder = record.path.resolve().parent.parent / "evidence" / kind
        for page in pages:
            file = (folder / page["Filename"]).resolve()
            if not file.is_relative_to(folder) or not file.is_file():
                raise InputError(f"{record.place}: the evidence file {page['Filename']} is not in {folder}.")
            yield _Paragraph(page.get("Title", ""), read_text(file).strip())


def _joined(sentences: Any) -> str:
    parts = [sentences] if isinstance(sentences, str) else sentences
    return " ".join(part.strip() for part in parts).strip()


def _answers(record: Record) -> list[str]:
    answer: Any = record.get("answer")
    if isinstance(answer, dict):
        return [answer["Value"], *answer.get("Aliases", [])]
    return [*record.texts("answer", "answers"), *record.texts("answer_aliases")]
