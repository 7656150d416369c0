"""From flags to an open Workspace."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hoptrace.api import Workspace
from hoptrace.domain.errors import WorkspaceError
from hoptrace.settings import NAMES, default_workspace, load_settings
from hoptrace.stores.ledger import LEDGER_FILE
from hoptrace.stores.tenants import tenant_folder, tenants_in


def workspace_folder(arguments: Namespace) -> Path:
    return Path(arguments.workspace).expanduser() if arguments.workspace else default_workspace()


def settings_of(arguments: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in NAMES}


def question_options(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("mode", "effort", "scope", "as_of")}


def filter_of(arguments: Namespace) -> dict[str, Any]:
    where = {key: value or "" for key, value in by_key(arguments.where).items()}
    return {"documents": arguments.documents, "where": where}


def by_key(pairs: Sequence[tuple[str, str]] | None) -> dict[str, Any]:
    """A key that is given twice has a list of values, and one with no value has None."""
    values: dict[str, list[str]] = {}
    for key, value in pairs or ():
        values.setdefault(key, []).append(value)
    return {key: given if given[1:] else given[0] or None for key, given in values.items()}


def workspace_exists(arguments: Namespace) -> bool:
    return (tenant_folder(workspace_folder(arguments), _tenant(arguments)) / LEDGER_FILE).exists()


def open_workspace(arguments: Namespace, create: bool = False) -> Workspace:
    folder = workspace_folder(arguments)
    if not create and not workspace_exists(arguments):
        if (tenant := _tenant(arguments)) or tenants_in(folder):
            problem = f"has no tenant {tenant}" if tenant else "holds only tenants. Name one with --tenant"
            raise WorkspaceError(f"{folder} {problem}. `hoptrace tenants` lists them.")
        raise WorkspaceError(f"There is no workspace at {folder}. Run `hoptrace index PATH` to make one.")
    return Workspace(folder, **settings_of(arguments))


def _tenant(arguments: Namespace) -> str | None:
    return load_settings({"tenant": arguments.tenant}).tenant
