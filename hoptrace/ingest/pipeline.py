"""From files to passages in the ledger. Each step keeps its work, so a killed run loses little."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.names import SplitPassage, content_of, embedded_text
from hoptrace.domain.reports import IndexReport, OnProgress, Progress
from hoptrace.ingest.background import BackgroundQueue
from hoptrace.ingest.discovery import find_files
from hoptrace.ingest.files import read_file
from hoptrace.ingest.missing_files import dropped_from_files, hides_content, of_vanished_files
from hoptrace.ingest.workers import ThisProcess, Workers
from hoptrace.models.embedder import Embedder, Vectors
from hoptrace.stores.ledger import Ledger
from hoptrace.text.passages import split_document

CHARACTERS_PER_BATCH = 100_000
PASSAGES_PER_EMBEDDING = 128

_Batch = list[tuple[Document, list[SplitPassage]]]


@dataclass(frozen=True)
class Pipeline:
    ledger: Ledger
    embedder: Embedder
    folder: Path
    workers: Workers = field(default_factory=ThisProcess)

    def read(
        self, paths: Sequence[str], sync: bool, on_progress: OnProgress
    ) -> tuple[IndexReport, list[str]]:
        """Puts the new and changed documents under `paths` in the inbox. Also returns what is gone."""
        files = find_files(paths, self.folder) if paths else []
        failures: list[Failure] = []
        sources: dict[str, Document] = {}
        damaged: set[Path] = set()
        unchanged = 0
        contents = self.workers.map(read_whole, files)
        for done, file in enumerate(files):
            on_progress(Progress("read", done, len(files), file.name))
            items = next(contents)
            if any(isinstance(item, Failure) and hides_content(item) for item in items):
                damaged.add(file)
            unchanged += self.ledger.documents.receive(list(_distinct(items, sources, failures)))
        on_progress(Progress("read", len(files), len(files)))
        known = self.ledger.documents.sources() if files else {}
        dropped, kept_records = dropped_from_files(known, sources, files, damaged)
        vanished, kept_folders = of_vanished_files(known, sources, paths if sync else (), files)
        report = IndexReport(unchanged=unchanged, failures=(*failures, *kept_records, *kept_folders))
        return report, sorted({*dropped, *vanished})

    def split(self, report: IndexReport, on_progress: OnProgress) -> IndexReport:
        """Empties the inbox. A batch of documents enters with its passages and vectors, or not at all."""
        waiting = self.ledger.documents.waiting()
        counts: Counter[str] = Counter()
        done, total = 0, sum(size for _, size in waiting)
        # Several lots for each further worker, so that none stands idle for long at a batch's end.
        batches = list(_batches(waiting, CHARACTERS_PER_BATCH * (4 * self.workers.width() - 3)))
        # The embedder never waits: another thread splits the next batch, and writes the last one.
        with BackgroundQueue() as beside:
            upcoming = [beside.submit(self._split, ids) for ids, _ in batches[:1]]
            unwritten: Set[str] = set()
            for at, (_, size) in enumerate(batches, start=1):
                batch = upcoming.pop().result()
                upcoming += [beside.submit(self._split, ids) for ids, _ in batches[at : at + 1]]
                texts = {content_of(p.passage): embedded_text(p.passage) for _, own in batch for p in own}
                wanted = self.ledger.passages.without_vectors(texts.keys() - unwritten)
                for vectors, share in self._embed({content: texts[content] for content in sorted(wanted)}):
                    beside.submit(self._store, vectors)
                    on_progress(Progress("split and embed", done + round(size * share), total))
                beside.submit(self._admit, batch, counts)
                report = replace(report, embedded=report.embedded + len(wanted))
                unwritten, done = wanted, done + size
                on_progress(Progress("split and embed", done, total))
        return replace(report, **counts)  # type: ignore[arg-type]

    def _split(self, ids: Sequence[str]) -> _Batch:
        return [(document, split_document(document)) for document in self.ledger.documents.from_inbox(ids)]

    def _embed(self, texts: Mapping[str, str]) -> Iterator[tuple[dict[str, Vectors], float]]:
        """Each lot's vectors by content, and the share that is then done."""
        contents, size = list(texts), PASSAGES_PER_EMBEDDING
        lots = {at: contents[at : at + size] for at in range(0, len(contents), size)}
        embedded = self.workers.map(self.embedder.embed, ([texts[c] for c in lot] for lot in lots.values()))
        for (at, lot), vectors in zip(lots.items(), embedded, strict=True):
            yield dict(zip(lot, vectors, strict=True)), (at + len(lot)) / len(contents)

    def _store(self, vectors: Mapping[str, Vectors]) -> None:
        with self.ledger.write():
            self.ledger.remember("embedder", self.embedder.name)
            self.ledger.passages.store_vectors(vectors)

    def _admit(self, batch: _Batch, counts: Counter[str]) -> None:
        with self.ledger.write():
            for document, pieces in batch:
                counts["changed" if self.ledger.documents.admit(document) else "added"] += 1
                added = self.ledger.passages.replace(document.id, pieces)
                self.ledger.names.add_subjects(added)
                counts["passages"] += len(added)


def read_whole(file: Path) -> list[Document | Failure]:
    return list(read_file(file))


def read_paths(paths: Sequence[str], workspace: Path) -> Iterator[Document | Failure]:
    """What `Pipeline.read` would find, without keeping it."""
    seen: dict[str, Document] = {}
    failures: list[Failure] = []
    for file in find_files(paths, workspace) if paths else []:
        yield from _distinct(read_file(file), seen, failures)
    yield from failures


def _distinct(
    items: Iterable[Document | Failure], seen: dict[str, Document], failures: list[Failure]
) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Failure):
            failures.append(item)
        elif first := seen.get(item.id):
            reason = (
                f"the id {item.id!r} is already used by {first.source}, line {first.line}. Make ids unique."
            )
            failures.append(Failure(f"{item.source}, line {item.line}", reason))
        else:
            seen[item.id] = Document(item.id, "", source=item.source, line=item.line)
            yield item


def _batches(waiting: Sequence[tuple[str, int]], characters: int) -> Iterator[tuple[list[str], int]]:
    ids: list[str] = []
    filled = 0
    for id, size in waiting:
        ids.append(id)
        filled += size
        if filled >= characters:
            yield ids, filled
            ids, filled = [], 0
    if ids:
        yield ids, filled
