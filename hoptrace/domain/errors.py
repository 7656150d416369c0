"""Failures that the user can act on. Each message is one line: the cause, then the way out."""


class HoptraceError(RuntimeError):
    """The base of every error that hoptrace raises on purpose.

    LangGraph's server shows the message of a RuntimeError, and hides that of a plain Exception.
    """


class UsageError(HoptraceError):
    """An argument or a setting is wrong."""


class InputError(HoptraceError):
    """A file cannot be read."""


class WorkspaceError(HoptraceError):
    """A workspace is missing, empty, busy, or cannot be opened or written."""


class StoreError(WorkspaceError):
    """A server that holds part of a workspace cannot be reached, or refuses."""


class DamagedStore(WorkspaceError):
    """The files of a store that can be made again from the ledger are not as they were written."""


class ModelError(HoptraceError):
    """A model could not be loaded, or its service failed."""


class QueryError(HoptraceError):
    """A Cypher query was refused, or failed."""
