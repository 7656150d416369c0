"""Failures that the user can act on. Each message is one line: the cause, then the way out."""

REBUILD = "Run `hoptrace rebuild`."
ASK_THE_OPERATOR = "Whoever runs the server can change that."


class HoptraceError(RuntimeError):
    """The base of every error that hoptrace raises on purpose.

    `way_out` is for whoever runs hoptrace: it may name commands and settings. `cause` may name paths and
    addresses, so a reader of the page is told `public`, or else the class's `SUMMARY`. A class whose causes
    anyone may read has an empty one.

    LangGraph's server shows the message of a RuntimeError, and hides that of a plain Exception.
    """

    SUMMARY = "The server could not do this."

    def __init__(self, cause: str = "", way_out: str = "", *, public: str = "") -> None:
        super().__init__(f"{cause} {way_out}" if way_out else cause)
        self.cause, self.way_out, self.public = cause, way_out, public or self.SUMMARY or cause

    def for_the_page(self) -> str:
        is_for_the_operator = self.way_out or self.public == self.SUMMARY
        return f"{self.public} {ASK_THE_OPERATOR}" if is_for_the_operator else self.public


class UsageError(HoptraceError):
    """An argument or a setting is wrong."""

    SUMMARY = ""


class Notice(HoptraceError):
    """A warning or a note that has a way out. It is shown, and never raised."""

    SUMMARY = ""


class InputError(HoptraceError):
    SUMMARY = "A file cannot be read."


class WorkspaceError(HoptraceError):
    """A workspace is missing, empty, busy, or cannot be opened or written."""

    SUMMARY = "This workspace cannot be read or written."


class StoreError(WorkspaceError):
    SUMMARY = "A server that holds part of this workspace cannot be reached, or refuses."


class DamagedStore(WorkspaceError):
    """The files of a store that can be made again from the ledger are not as they were written."""

    SUMMARY = "A store of this workspace is damaged."


class ModelError(HoptraceError):
    SUMMARY = "A model could not be loaded, or its service failed."


class QueryError(HoptraceError):
    SUMMARY = "A query was refused, failed, or passed its limits."


class SqlError(QueryError):
    """Its engine holds only the chosen documents' tables, so anyone who chose them may read its cause."""

    SUMMARY = ""
