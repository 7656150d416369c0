"""The Workspace: what Python programs, and every other surface, use."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, get_args

from hoptrace.domain.answers import Answer, Effort, Mode, Scope
from hoptrace.domain.communities import Community, OpenCommunity
from hoptrace.domain.conversations import Choice
from hoptrace.domain.corrections import Correction
from hoptrace.domain.documents import Passage
from hoptrace.domain.errors import InputError, UsageError, WorkspaceError
from hoptrace.domain.facts import DroppedItem, Mention, Merge, NamedFact
from hoptrace.domain.filters import filter_options, make_filter
from hoptrace.domain.graph import Json, Rows
from hoptrace.domain.outline import OutlineSection
from hoptrace.domain.own_agents import Agent, Role
from hoptrace.domain.questions import check_history, check_question, day_of
from hoptrace.domain.reports import (
    AttachReport,
    Estimate,
    Found,
    ImportReport,
    IndexReport,
    OnProgress,
    RebuildReport,
    RemoveReport,
    Replay,
    Thread,
    ignore_progress,
)
from hoptrace.domain.reviews import Review, ReviewCell, ReviewEstimate, SqlTable
from hoptrace.domain.schema import NewTypes, Proposal, SchemaReport
from hoptrace.models.budget import cancelled_by_ctrl_c
from hoptrace.operations.awaitable import awaitable
from hoptrace.operations.documents import id_of, text_of
from hoptrace.settings import SettingKeywords, Settings, default_workspace, load_settings
from hoptrace.stores.ledger.documents import Listing
from hoptrace.stores.private_copy import is_read_only
from hoptrace.tools.search.filters import matching
from hoptrace.wiring import Parts, Supplied

if TYPE_CHECKING:
    from langchain_core.documents import Document
    from langchain_core.embeddings import Embeddings
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import Runnable
    from langchain_core.tools import BaseTool
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.graph.state import CompiledStateGraph

    from hoptrace.graphs.threads import Graph
    from hoptrace.operations.views import Views
    from hoptrace.state.index import IndexInput
    from hoptrace.tools.reviews.given import Columns

Source = str | os.PathLike[str]


class Workspace:
    """A folder that holds one knowledge base: `path`, else HOPTRACE_WORKSPACE, else `.hoptrace`.

    It is created if it does not exist. Models and `embedder` are names, or LangChain objects. `agents` puts
    your own in any role. Other keywords are settings: see docs/settings.md. Threads may share one Workspace.
    """

    def __init__(
        self,
        path: Source | None = None,
        *,
        tenant: str | None = None,
        model: "str | Runnable[Any, Any] | None" = None,
        index_model: "str | Runnable[Any, Any] | None" = None,
        embedder: "str | Embeddings | None" = None,
        checkpointer: "BaseCheckpointSaver[Any] | None" = None,
        agents: Mapping[Role, Agent] | None = None,
        tools: "Iterable[BaseTool] | None" = None,
        **settings: Unpack[SettingKeywords],
    ) -> None:
        given: dict[str, Any] = {"model": model, "index_model": index_model, "embedder": embedder}
        named = {key: value for key, value in given.items() if isinstance(value, str)}
        objects = {key: value for key, value in given.items() if key not in named}
        for role, agent in (agents or {}).items():
            if role not in get_args(Role) or not callable(agent):
                raise UsageError(
                    f"agents maps roles to callables. The roles are: {', '.join(get_args(Role))}."
                )
        supplied = Supplied(
            **objects, checkpointer=checkpointer, agents=dict(agents or {}), tools=tuple(tools or ())
        )
        self.path = (default_workspace() if path is None else Path(path)).expanduser().resolve()
        self._parts = self._make_parts(load_settings({**settings, **named, "tenant": tenant}), supplied)

    def _make_parts(self, settings: Settings, supplied: Supplied) -> Parts:
        return Parts(self.path, settings, supplied)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._parts.close()

    @property
    def index_graph(self) -> "Graph":
        return self._parts.index_graph

    @property
    def ask_graph(self) -> "Graph":
        return self._parts.ask_graph

    def served_graph(self, name: Literal["ask", "index"]) -> "CompiledStateGraph[Any, Any, Any, Any]":
        """For a langgraph.json: without a checkpointer, since the server brings its own."""
        from hoptrace.wiring.ask import ask_builder
        from hoptrace.wiring.index import index_builder

        if name not in ("ask", "index"):
            raise UsageError(f"The graphs are ask and index, and there is no {name!r}.")
        return (ask_builder if name == "ask" else index_builder)(self._parts).compile(name=name)

    def index(
        self,
        sources: "Source | Document | Iterable[Source | Document]",
        *,
        sync: bool = False,
        metadata: Mapping[str, Json] | None = None,
        encoding: str | None = None,
        on_progress: OnProgress | None = None,
        approve: Callable[[Proposal], bool | None] | None = None,
    ) -> IndexReport:
        """Adds files, folders or LangChain documents. What cannot be read is listed in the report.

        `sync` also drops the documents under those folders whose files are gone.
        `metadata` is added to each document's own, and stays through later runs; None takes a key away.
        `encoding` is that of the text files, where the guess is wrong.
        With `new_types="ask"`, `approve` rules on each new type; None leaves it waiting.
        """
        from hoptrace.graphs.run import run_index, run_index_with_approval
        from hoptrace.ingest.given_documents import paths_and_documents
        from hoptrace.ingest.metadata import checked_metadata
        from hoptrace.ingest.pipeline import receive_given, with_received

        parts, on_progress = self._parts, on_progress or ignore_progress
        paths, documents = paths_and_documents(sources)
        added = dict(checked_metadata(metadata))
        given: IndexInput = {"paths": paths, "sync": sync, "metadata": added, "encoding": encoding}
        parts.stores.check_writable()
        graph = parts.index_graph
        with parts.writing(), cancelled_by_ctrl_c():
            received = receive_given(parts.ledger, documents, added)
            if (parts.settings.new_types or parts.ledger.schemas.growth().new_types) == "ask":
                report = run_index_with_approval(graph, given, on_progress, approve or (lambda _: None))
            else:
                report = run_index(graph, given, on_progress)
        return with_received(report, received)

    def remove(self, document_ids: Source | Iterable[Source], *, purge: bool = False) -> RemoveReport:
        """Deletes documents and all that came from them. An id may be the path of a file, folder or import.

        `purge` also clears all that was ever removed from the workspace's files, and deletes its threads.
        """
        from hoptrace.operations.remove import remove

        given = _listed(document_ids)
        if not given and not purge:
            raise UsageError("Name what to remove: an id, or a file's path.")
        self._parts.stores.check_writable()
        with self._parts.writing():
            return remove(self._parts, given, purge)

    def rebuild(self, *, on_progress: OnProgress | None = None) -> RebuildReport:
        """Makes the stores again from the ledger, and switches to the embedder that this was opened with."""
        from hoptrace.operations.rebuild import rebuild

        parts = self._parts
        with parts.writing():
            if parts.ledger.recall("attached") and any(
                c.problem for c in parts.stores.side_file_checks(True)
            ):
                parts.graph_source.remake_anchor_index()  # it has no store of its own to make
                report = RebuildReport(parts.chosen_embedder().name, 0)
            else:
                parts.stores.check_writable()
                report = rebuild(parts, on_progress or ignore_progress)
            aside = parts.stores.mend_threads()
        return replace(report, set_aside=str(aside) if aside else None)

    def estimate(
        self, sources: "Source | Document | Iterable[Source | Document]", *, encoding: str | None = None
    ) -> Estimate:
        """What `index` would likely spend on them. Makes no call, and adds nothing."""
        from hoptrace.ingest.given_documents import paths_and_documents
        from hoptrace.wiring.index import estimate

        return estimate(self._parts, *paths_and_documents(sources), encoding)

    def schema(self) -> SchemaReport:
        """The types with their counts, the proposed ones that wait, the versions, and the columns."""
        from hoptrace.operations.review import column_counts

        return replace(self._parts.ledger.schemas.report(), columns=column_counts(self._parts.ledger))

    def change_schema(
        self,
        *,
        accept: str | Iterable[str] = (),
        reject: str | Iterable[str] = (),
        new_types: NewTypes | None = None,
        drop: str | Iterable[str] = (),
    ) -> None:
        """Rules on proposed types, sets what becomes of new ones, or drops columns. Makes no call."""
        from hoptrace.operations import corrections

        if new_types not in (None, *get_args(NewTypes)):
            raise UsageError(f"new_types must be auto, ask or frozen, not {new_types}.")
        rulings = dict.fromkeys(_listed(accept), True) | dict.fromkeys(_listed(reject), False)
        with self._parts.writing():
            corrections.change_schema(self._parts, rulings, new_types, _listed(drop))

    def merges(self, name: str | None = None) -> list[Merge]:
        """Merges of different spellings. Given a name: that entity's only, with each document's mentions."""
        return self._parts.ledger.entities.merges(name)

    def undo_merge(self, merge_id: str) -> None:
        """Splits it off, with its facts, and keeps it apart in later runs."""
        from hoptrace.operations import corrections

        with self._parts.writing():
            corrections.undo_merge(self._parts, merge_id)

    def facts(self, entity: str) -> list[NamedFact]:
        """Every fact about the entities with this name or id, with its valid time and its quotes."""
        from hoptrace.tools.facts.lookup import facts_about

        return facts_about(self._parts.ledger, entity)

    def mentions(self, entity: str) -> list[Mention]:
        """Each passage's use of the entities with this name or id."""
        from hoptrace.tools.facts.lookup import entities_called

        ledger = self._parts.ledger
        return [
            use.mention
            for use in ledger.senses.uses_of(entities=[e.id for e in entities_called(ledger, entity)])
        ]

    def dropped(self) -> list[DroppedItem]:
        """What the extractor gave and the graph does not hold, with the reasons."""
        return self._parts.ledger.extractions.dropped_items()

    def retract(self, fact_id: str, *, reason: str = "") -> Correction:
        """Takes a fact out of the graph. Only a document of a later date can state it anew."""
        from hoptrace.operations import corrections

        with self._correcting():
            return corrections.retract(self._parts, fact_id, reason)

    def add_fact(
        self,
        subject: str,
        relation: str,
        object: str,
        *,
        valid_from: str | None = None,
        valid_to: str | None = None,
        reason: str = "",
    ) -> Correction:
        """The ends are names or ids of entities, which need not exist yet; or an attribute's value."""
        from hoptrace.operations import corrections

        with self._correcting():
            return corrections.add_fact(
                self._parts, (subject, relation, object), valid_from, valid_to, reason
            )

    def merge(self, first: str, second: str, *, reason: str = "") -> Correction:
        """Makes two entities one. Each is given by its name or its id."""
        from hoptrace.operations import corrections

        with self._correcting():
            return corrections.merge(self._parts, first, second, reason)

    def split(self, entity: str, mentions: str | Iterable[str], *, reason: str = "") -> Correction:
        """Makes these mentions, with their facts, an entity of their own."""
        from hoptrace.operations import corrections

        with self._correcting():
            return corrections.split(self._parts, entity, _listed(mentions), reason)

    def corrections(self) -> list[Correction]:
        return self._parts.ledger.corrections.all()

    def undo_correction(self, correction_id: str) -> None:
        from hoptrace.operations import corrections

        with self._correcting():
            corrections.undo(self._parts, correction_id)

    def _correcting(self) -> AbstractContextManager[None]:
        self._parts.stores.check_writable()
        return self._parts.writing()

    def import_graph(
        self, files: Source | Iterable[Source], *, on_progress: OnProgress | None = None
    ) -> ImportReport:
        """Adds triples (TSV, CSV, JSONL), or nodes and relationships (CSV)."""
        from hoptrace.operations.import_graph import import_graph

        self._parts.stores.check_writable()
        with self._parts.writing():
            return import_graph(self._parts, _listed(files), on_progress or ignore_progress)

    def attach(
        self, url: str | None = None, *, sample: int = 10_000, on_progress: OnProgress | None = None
    ) -> AttachReport:
        """Points this workspace at an existing Neo4j database, read-only. Call it again to refresh.

        Properties and patterns are learned from `sample` nodes of each label, and as many relationships.
        """
        from hoptrace.operations.attach import attach

        if sample < 1:
            raise UsageError(f"sample must be at least 1, not {sample}.")
        with self._parts.writing():
            return attach(self._parts, url, sample, on_progress or ignore_progress)

    def drop_tenant(self) -> None:
        """Removes this tenant's folder, and all that it keeps on servers. The Workspace is then closed."""
        if self._parts.settings.tenant is None:
            raise UsageError("This Workspace has no tenant. Open it with tenant=NAME.")
        with self._parts.writing():
            self._parts.stores.drop()

    def ask(
        self,
        question: str,
        *,
        mode: Mode = "reject",
        effort: Effort = "auto",
        scope: Scope = "auto",
        as_of: str | date | None = None,
        documents: Source | Iterable[Source] | Choice | None = None,
        where: Mapping[str, Json] | None = None,
        instructions: str | None = None,
        thread: str | None = None,
        history: Iterable[tuple[str, str]] = (),
        follows: bool = True,
        on_progress: OnProgress | None = None,
    ) -> Answer:
        """Questions on one `thread` can refer to each other, unless `follows` is False.

        A caller who keeps the turns itself gives them as `history`: pairs of a role and a text.
        Only `documents` (ids, paths, folders or globs) whose metadata has the values in `where` are used.
        `instructions` tell the chat model the tone, language or form of the answer.
        """
        from hoptrace.graphs.run import run_graph
        from hoptrace.operations.ask_on_thread import ask_on_thread
        from hoptrace.operations.browse.choices import options_of

        choice = documents if isinstance(documents, Choice) else None  # the page's: it holds `where` too
        given = {
            **check_question(question, mode, effort, as_of, scope),
            **(options_of(self._parts.ledger, choice) if choice else filter_options(documents, where)),
            "messages": [*check_history(history, thread), ("user", question)],
            "instructions": instructions,
            "follows": follows,
        }
        with cancelled_by_ctrl_c():
            if thread is not None:
                return ask_on_thread(self._parts, given, thread, choice, on_progress or ignore_progress)
            answer: Answer = run_graph(self.ask_graph, given, None, on_progress or ignore_progress)["answer"]
        return answer

    def threads(self) -> list[Thread]:
        """This workspace's or tenant's, the last used first. The page's conversations are among them."""
        return self._parts.stores.history.threads()

    def delete_thread(self, name: str) -> None:
        if is_read_only(self._parts.folder):
            raise WorkspaceError(f"{self._parts.folder} is read-only, so no thread can be deleted.")
        if all(thread.name != name for thread in self.threads()):
            raise InputError(f"There is no thread {name!r}.", "`hoptrace threads` lists them.")
        self._parts.checkpointer.delete_thread(name)

    def replay(self, answer: Answer | Mapping[str, Json]) -> Replay:
        """Runs an answer's witness again, and checks its quotes. It takes the answer's JSON too."""
        from hoptrace.ingest.file_states import changed_files
        from hoptrace.operations.replay import replay
        from hoptrace.wiring.ask import reruns

        saved = asdict(answer) if isinstance(answer, Answer) else answer
        ledger = self._parts.ledger

        @cache
        def is_changed(id: str) -> bool:
            return bool(changed_files(ledger, (item.source for item in ledger.documents.listings([id]))))

        return replay(saved, self.cypher, ledger.documents.text, reruns(self._parts), is_changed)

    def communities(self) -> list[Community]:
        """The knowledge tree, the root first."""
        return self._parts.ledger.communities.all()

    def community(self, community_id: str) -> OpenCommunity:
        """One community with its summary, which is written now if it has none."""
        from hoptrace.operations.communities import open_community

        return open_community(self._parts, community_id)

    def rebuild_communities(self) -> None:
        """Finds the tree anew, where indexing updates it in place."""
        from hoptrace.operations.communities import rebuild_communities

        with self._parts.writing():
            rebuild_communities(self._parts)

    def search(
        self,
        query: str,
        k: int = 5,
        *,
        as_of: str | date | None = None,
        documents: Source | Iterable[Source] | None = None,
        where: Mapping[str, Json] | None = None,
    ) -> list[Passage]:
        """The `k` passages that best answer `query` together, best first."""
        from hoptrace.tools.search.search import BY_WORDS_ONLY, Bounds

        day = check_question(query, as_of=as_of)["as_of"]
        if k < 1:
            raise UsageError(f"k must be at least 1, not {k}.")
        self._check_documents()
        if self._parts.ledger.passages.await_vectors():
            logging.getLogger(__name__).warning(BY_WORDS_ONLY)
        return self._parts.search.chains(
            query, k, Bounds(day, make_filter(**filter_options(documents, where)))
        ).passages

    aindex = awaitable(index)
    aask = awaitable(ask)
    asearch = awaitable(search)

    def as_retriever(self, k: int = 5) -> "BaseRetriever":
        from hoptrace.operations.langchain_adapters import make_retriever

        return make_retriever(self.search, k)

    def as_tool(self, name: str = "hoptrace", description: str | None = None) -> "BaseTool":
        from hoptrace.operations.langchain_adapters import make_tool

        return make_tool(self.ask, name, description)

    def find(
        self,
        text: str,
        regex: bool = False,
        *,
        documents: Source | Iterable[Source] | None = None,
        where: Mapping[str, Json] | None = None,
        limit: int = 10_000,
    ) -> Found:
        """Counts every occurrence, and gives a line for each of the first `limit`.

        Letter case does not count, and any white space stands for any other, unless `text` is a `regex`.
        """
        from hoptrace.operations.find import find

        self._check_documents()
        filter = make_filter(**filter_options(documents, where))
        return find(self._parts.ledger, text, regex, filter, limit, self._parts.settings.query_seconds)

    def outline(self, document_id: Source) -> list[OutlineSection]:
        """Its sections in order, each with its level and its pages. A path or a name serves for the id."""
        ledger = self._parts.ledger
        return ledger.outlines.of(id_of(ledger, os.fspath(document_id)))

    def text(self, document_id: Source, *, pages: str | int | None = None) -> str:
        """The text that a passage's or citation's `start` and `end` index into, or only `pages`: "3-5,9"."""
        return text_of(self._parts.ledger, os.fspath(document_id), pages)

    def review(
        self,
        columns: "Columns",
        *,
        documents: Source | Iterable[Source] | None = None,
        where: Mapping[str, Json] | None = None,
        as_of: str | date | None = None,
        whole: bool = True,
        on_progress: OnProgress | None = None,
    ) -> Review:
        """A row for each document, and a cell for each of `columns`: names with their questions, or a file.

        Only cells that are not yet stored are read. `whole=False` reads each document's likeliest passages.
        """
        from hoptrace.wiring.review import run_review

        listings = self._chosen(documents, where, as_of)
        with cancelled_by_ctrl_c():
            return run_review(self._parts, listings, columns, whole, on_progress or ignore_progress)

    def estimate_review(
        self,
        columns: "Columns",
        *,
        documents: Source | Iterable[Source] | None = None,
        where: Mapping[str, Json] | None = None,
        as_of: str | date | None = None,
        whole: bool = True,
    ) -> ReviewEstimate:
        """What `review` would likely spend. Makes no call, and stores nothing."""
        from hoptrace.wiring.review import estimate_review

        return estimate_review(self._parts, self._chosen(documents, where, as_of), columns, whole)

    def correct(
        self, document_id: Source, column: str, value: object, *, quote: str | None = None
    ) -> ReviewCell:
        """Sets a cell for good. None says that the document does not have it. `quote` must be in its text."""
        from hoptrace.operations.review import correct

        self._parts.stores.check_writable()
        return correct(
            self._parts.ledger, id_of(self._parts.ledger, os.fspath(document_id)), column, value, quote
        )

    def tables(
        self,
        *,
        documents: Source | Iterable[Source] | None = None,
        where: Mapping[str, Json] | None = None,
        as_of: str | date | None = None,
    ) -> list[SqlTable]:
        """Those that `sql` can query: the documents' own, and `review` once a column is stored."""
        from hoptrace.tools.tabular.catalog import catalog

        return [
            table.describe() for table in catalog(self._parts.ledger, self._chosen(documents, where, as_of))
        ]

    def sql(
        self,
        query: str,
        *,
        documents: Source | Iterable[Source] | None = None,
        where: Mapping[str, Json] | None = None,
        as_of: str | date | None = None,
    ) -> Rows:
        """Runs one read-only SQLite query on the chosen documents' tables, under the limits of `cypher`."""
        from hoptrace.tools.tabular.run import run_sql

        ran = run_sql(
            self._parts.ledger, self._chosen(documents, where, as_of), query, self._parts.stores.limits
        )
        for caution in ran.cautions():
            logging.getLogger(__name__).warning(caution)
        return Rows(ran.rows, ran.capped)

    def cypher(self, query: str, parameters: Mapping[str, Json] | None = None) -> Rows:
        """Runs a read-only query, under the time limit and the row cap."""
        return self._parts.stores.queryable().query(query, parameters)

    def documents(self) -> list[Listing]:
        """Every document, without its text."""
        return self._parts.ledger.documents.listings()

    def status(self, *, check: bool = False) -> dict[str, Json]:
        """Counts, health, latency, usage and warnings. `check` adds `ok` and `checks`."""
        from hoptrace.operations.status import status

        return status(self._parts, self._parts.settings.tenant, check)

    def _chosen(self, documents: object, where: object, as_of: str | date | None) -> list[Listing]:
        self._check_documents()
        day, filter = day_of(as_of), make_filter(**filter_options(documents, where))
        return [item for item in matching(self._parts.ledger, filter) if not day or (item.date or "") <= day]

    def _check_documents(self) -> None:
        if not self._parts.ledger.documents.any():
            raise WorkspaceError(
                f"{self.path} holds no documents.",
                "Run `hoptrace index PATH` first.",
                public="This workspace holds no documents.",
            )


def views(workspace: Workspace) -> "Views":
    """For hoptrace's own surfaces. It is not part of the public API."""
    from hoptrace.operations.views import Views

    return Views(workspace._parts, workspace._parts.settings.model, workspace._parts.settings.tenant)


def _listed(given: Source | Iterable[Source]) -> list[str]:
    return [os.fspath(item) for item in ([given] if isinstance(given, str | os.PathLike) else given)]
