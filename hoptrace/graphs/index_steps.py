"""The steps of the index graph that bring the ledger and the stores up to date, with no chat model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from langgraph.config import get_stream_writer

from hoptrace.domain.errors import UsageError
from hoptrace.domain.reports import Progress
from hoptrace.ingest.given_documents import documents_of_graph_input
from hoptrace.ingest.link import link_passages
from hoptrace.ingest.metadata import checked_metadata
from hoptrace.ingest.pipeline import Pipeline, receive_given, with_received
from hoptrace.ingest.text_file import check_encoding
from hoptrace.state.index import IndexInput, IndexOutput, IndexState, IndexUpdate
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.projection import Projections
from hoptrace.stores.write_lock import WriteLock
from hoptrace.tools.communities.updater import CommunityUpdater


@dataclass(frozen=True)
class IndexSteps:
    ledger: Ledger
    pipeline: Pipeline
    projections: Projections
    lock: WriteLock
    check_writable: Callable[[], None]
    remove_documents: Callable[[Sequence[str]], None]
    community_updater: CommunityUpdater

    def read(self, state: IndexInput) -> IndexUpdate:
        paths, given = state.get("paths"), state.get("documents")
        if paths is None and given is None:
            raise UsageError('The index graph takes {"paths": [...]} or {"documents": [...]}.')
        listed = [paths] if isinstance(paths, str | Path) else paths or []
        documents = documents_of_graph_input(given or [])
        metadata, encoding = checked_metadata(state.get("metadata")), state.get("encoding")
        if encoding:
            check_encoding(encoding)
        self.check_writable()
        with self.lock.held():
            received = receive_given(self.ledger, documents, metadata)
            report, gone = self.pipeline.read(
                [str(path) for path in listed],
                bool(state.get("sync")),
                metadata,
                encoding,
                get_stream_writer(),
            )
        # Options hold for one run, so they must not stay on the thread.
        return {
            "report": with_received(report, received),
            "gone": gone,
            "paths": [],
            "documents": None,
            "sync": False,
            "metadata": None,
            "encoding": None,
        }

    def split(self, state: IndexState) -> IndexUpdate:
        with self.lock.held():
            report, replaced = self.pipeline.split(state["report"], get_stream_writer())
        return {"report": report, "replaced": replaced}

    def link(self, state: IndexState) -> None:
        with self.lock.held():
            link_passages(self.ledger, get_stream_writer())

    def embed(self, state: IndexState) -> IndexUpdate:
        """Every document can be asked by now."""
        with self.lock.held():
            embedded = self.pipeline.embed_waiting(get_stream_writer())
        return {"report": replace(state["report"], embedded=embedded)}

    def remove(self, state: IndexState) -> IndexOutput:
        """After extraction, so that a moved file reuses the vectors and replies stored for its old path."""
        report = state["report"]
        if not state["gone"]:
            return {"report": report}
        get_stream_writer()(Progress("remove"))
        with self.lock.held():
            self.remove_documents(state["gone"])
        if report.entities or report.facts:
            report = replace(report, entities=self.ledger.entities.count(), facts=self.ledger.facts.count())
        return {"report": replace(report, removed=len(state["gone"]))}

    def update_communities(self, state: IndexState) -> None:
        get_stream_writer()(Progress("communities", 0, 1))
        with self.lock.held():
            self.community_updater.update()
        get_stream_writer()(Progress("communities", 1, 1))

    def project(self, state: IndexState) -> None:
        on_progress = get_stream_writer()
        on_progress(Progress("update the stores", 0, 1))
        with self.lock.held():
            if state["report"].changed or state.get("replaced"):
                self.ledger.passages.drop_unused_vectors()
            self.ledger.runs.add_indexing(state["report"].usage)
            self.projections.catch_up()
        on_progress(Progress("update the stores", 1, 1))
