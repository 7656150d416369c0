"""All that other programs may depend on, one entry to a line.

`python -m tests.support.public_surface` writes it to tests/public_surface.txt.
"""

import argparse
import asyncio
import dataclasses
import inspect
import json
import re
import types
import typing
from tempfile import TemporaryDirectory

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph

import hoptrace
from hoptrace import Workspace
from hoptrace.evaluation.summary import Summary
from hoptrace.graphs.threads import Graph
from hoptrace.operations.export.files import ExportReport
from hoptrace.settings import NAMES, Settings, variable_of
from hoptrace.surfaces.cli.arguments import build_parser
from hoptrace.surfaces.mcp_server import build_server
from hoptrace.surfaces.web.access import Access
from hoptrace.surfaces.web.app import Capacity, build_app
from tests.support.needs import ROOT

SNAPSHOT = ROOT / "tests" / "public_surface.txt"
COMMAND = f"python -m {__spec__.name}"
# The API names these in annotations, and imports them only for the type checker.
NAMED = [BaseChatModel, BaseCheckpointSaver, BaseRetriever, BaseTool, Document, Embeddings, Graph]
NAMED += [CompiledStateGraph, Runnable]
# What `--json` prints for the verbs that have no method.
PRINTED = {"eval": Summary, "export": ExportReport}
# Entries that now take more than they did. Each still keeps the narrower promise beside it.
WIDENED = {
    "python Workspace.__init__(keyword-only) model: None | Runnable[Any, Any] | str = None": (
        "python Workspace.__init__(keyword-only) model: BaseChatModel | None | str = None"
    ),
    "graph index input paths: list[str]": "graph index input paths: list[str] (required)",
}
# Its annotation now names the settings; what it accepts is the same.
WIDENED["python Workspace.__init__(variadic keyword) settings: Unpack[SettingKeywords]"] = (
    "python Workspace.__init__(variadic keyword) settings: object"
)


def public_surface():
    with TemporaryDirectory() as folder, Workspace(folder) as kb:
        sections = (python(kb), graphs(kb), settings(), command_line(), http(kb), mcp(kb), cypher(kb))
        entries = [entry for section in sections for entry in section]
    return [line for entry in entries for line in (WIDENED.get(entry), entry) if line]


def spelt(kind):
    """A type, alike on every version of Python."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, list):
        return f"[{', '.join(map(spelt, kind))}]"
    if origin is typing.Annotated:
        return spelt(arguments[0])
    if origin is typing.Literal:
        return " | ".join(sorted(map(repr, arguments)))
    if origin in (typing.Union, types.UnionType):
        return " | ".join(sorted(map(spelt, arguments)))
    if origin:
        return f"{getattr(origin, '__name__', None) or origin._name}[{', '.join(map(spelt, arguments))}]"
    return {None: "None", types.NoneType: "None", ...: "..."}.get(kind) or kind.__name__


def records_in(kinds):
    """The dataclasses that these types hold, at any depth."""
    found, waiting = {}, list(kinds)
    while waiting:
        kind = waiting.pop()
        waiting += kind if isinstance(kind, list) else typing.get_args(kind)
        if dataclasses.is_dataclass(kind) and kind not in found:
            found[kind] = typing.get_type_hints(kind)
            waiting += found[kind].values()
    return found


def fields_of(kinds, section):
    return sorted(
        f"{section} {record.__name__}.{name}: {spelt(kind)}"
        for record, fields in records_in(kinds).items()
        for name, kind in fields.items()
    )


def python(kb):
    yield from (f"python hoptrace.{name}" for name in sorted(hoptrace.__all__))
    yield from (f"python Workspace.{name}" for name in sorted(vars(kb)) if not name.startswith("_"))
    used = []
    for name, member in sorted(vars(Workspace).items()):
        method = member.fget if isinstance(member, property) else member
        if not inspect.isfunction(method) or (name.startswith("_") and not name.startswith("__")):
            continue
        hints = typing.get_type_hints(method, localns={kind.__name__: kind for kind in NAMED})
        used += hints.values()
        yield f"python Workspace.{name}{'()' * (method is member)} -> {spelt(hints['return'])}"
        for place, parameter in list(enumerate(inspect.signature(method).parameters.values()))[1:]:
            how = place if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else parameter.kind.description
            default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
            yield f"python Workspace.{name}({how}) {parameter.name}: {spelt(hints[parameter.name])}{default}"
    yield from fields_of([*used, hoptrace.AgentRequest], "field")
    yield from (f"status {key}" for key in sorted(kb.status(check=True)))


def graphs(kb):
    for name, target in json.loads((ROOT / "langgraph.json").read_text())["graphs"].items():
        yield f"graph {name} is {target}"
        builder = getattr(kb, f"{name}_graph").builder
        for side, schema in (("input", builder.input_schema), ("output", builder.output_schema)):
            for key, kind in typing.get_type_hints(schema).items():
                shown = "list of messages" if key == "messages" else spelt(kind)
                yield f"graph {name} {side} {key}: {shown}{' (required)' * (key in schema.__required_keys__)}"


def settings():
    fields = {field.alias or name: field for name, field in Settings.model_fields.items()}
    for name in sorted(NAMES):
        field = fields[name]
        yield f"setting {name} ({variable_of(name)}): {spelt(field.annotation)} = {field.default!r}"
    source = "".join(file.read_text("utf-8") for file in (ROOT / "hoptrace").rglob("*.py"))
    yield from (f"variable {name}" for name in sorted(set(re.findall(r'\.get\("(HOPTRACE_\w+)"', source))))


def command_line():
    parser = build_parser()
    [verbs] = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    for name, command in [("", parser), *sorted(verbs.choices.items())]:
        head = f"cli hoptrace {name}".strip()
        yield head
        for action in command._actions:
            if action is verbs or action.dest == "help":
                continue
            takes = "" if action.nargs == 0 else f" <{getattr(action.type, '__name__', 'text')}>"
            takes = f" {{{','.join(action.choices)}}}" if action.choices else takes
            has_default = action.default not in (None, [], argparse.SUPPRESS) and action.nargs != 0
            default = f" = {action.default}" if has_default else ""
            written = ", ".join(action.option_strings) or action.metavar
            yield f"{head} {written}{takes}{action.nargs or ''}{default}"
        if name in PRINTED:
            yield from fields_of([PRINTED[name]], f"{head} --json prints")


def flattened(head, schema, named, within=()):
    """An entry for each field of a JSON schema, by its path."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        yield from () if name in within else flattened(head, named[name], named, (*within, name))
    for key, field in schema.get("properties", {}).items():
        yield f"{head}.{key}: {described(field)}{' (required)' * (key in schema.get('required', ()))}"
        yield from flattened(f"{head}.{key}", field, named, within)
    for inner in (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")):
        yield from flattened(head, inner, named, within) if isinstance(inner, dict) else ()


def described(schema):
    options = schema.get("anyOf", [schema])
    kinds = (" | ".join(map(repr, o.get("enum", ()))) or o.get("type", "object") for o in options)
    return " | ".join(kinds) + (f" = {schema['default']!r}" if "default" in schema else "")


def http(kb):
    spec = build_app(Access(kb), Capacity()).openapi()
    named = spec["components"]["schemas"]
    yield from flattened("http error", named["Problem"], named)
    for path, methods in sorted(spec["paths"].items()):
        for method, operation in sorted(methods.items()):
            if "page" in operation["tags"]:
                continue
            head = f"http {method.upper()} {path}"
            for given in operation.get("parameters", ()):
                required = " (required)" * given["required"]
                yield f"{head} {given['in']}.{given['name']}: {described(given['schema'])}{required}"
            replies = {f"reply {s}": r for s, r in operation["responses"].items() if s.startswith("2")}
            for side, message in ({"body": operation.get("requestBody", {})} | replies).items():
                yield from [f"{head} {side}"] if message else ()
                for media, content in message.get("content", {}).items():
                    yield f"{head} {side} as {media}"
                    if media != "text/event-stream":
                        yield from flattened(f"{head} {side}", content["schema"], named)


def mcp(kb):
    for tool in asyncio.run(build_server(kb).list_tools()):
        yield f"mcp {tool.name}"
        yield from flattened(f"mcp {tool.name}", tool.input_schema, tool.input_schema.get("$defs", {}))


def cypher(kb):
    """Saved witnesses, and users' own queries, name these."""
    for table in kb._parts.ledger.graph_tables():
        is_node = hasattr(table, "label")
        pattern = f"(:{table.label})" if is_node else f"(:{table.source})-[:{table.type}]->(:{table.target})"
        yield f"cypher {pattern}"
        yield from (f"cypher {pattern}.{name}: {kind}" for name, kind in table.properties.items())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{entry}\n" for entry in public_surface()), encoding="utf-8")
