"""One answer and its proof as a single HTML file, drawn by the same code as the page."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any

from pydantic_core import to_json

from hoptrace.api import Workspace, views
from hoptrace.domain.answer_text import with_sources
from hoptrace.domain.answers import Answer
from hoptrace.domain.citations import Citation
from hoptrace.domain.errors import UsageError
from hoptrace.operations.views import Excerpt, file_name
from hoptrace.surfaces.inline_cypher import with_values
from hoptrace.surfaces.web.answers import page_answer
from hoptrace.surfaces.web.index_page import PAGE

STYLES = ("base.css", "answer.css", "source.css")
SCRIPTS = (
    "vendor/cytoscape.min.js",
    "dom.js",
    "drawing.js",
    "source.js",
    "markdown.js",
    "proof.js",
    "cells.js",
    "answer.js",
    "saved.js",
)
# The file may be passed on, so it holds only the text near each quote.
AROUND = 600
_ROOT = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_MODULE_SYNTAX = re.compile(r"^(?:import .*\n|export )", re.MULTILINE)

# With that id on an element, Cytoscape adds no style of its own, which the policy would refuse.
_TEMPLATE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{question}</title>
<style id="__________cytoscape_stylesheet">{style}</style>
</head>
<body>
<main>
<h1>{question}</h1>
<noscript><pre>{text}</pre></noscript>
<div id="result"></div>
</main>
<script id="saved" type="application/json">{data}</script>
<script>{script}</script>
</body>
</html>
"""


def answer_html(workspace: Workspace, answer: Answer, seconds: float) -> str:
    def excerpts(citations: list[Citation]) -> list[Excerpt | None]:
        return [_excerpt(workspace, citation) for citation in citations]

    saved = {
        "answer": page_answer(answer, seconds),
        "citations": excerpts(answer.citations),
        "related": excerpts(answer.related),
        "text": with_sources(answer),
    }
    data = _without_paths(json.loads(to_json(saved, inf_nan_mode="strings")), workspace)
    # A file has no addresses to import from, so its modules are joined into one script.
    style, script = _joined(STYLES), _MODULE_SYNTAX.sub("", _joined(SCRIPTS))
    return _TEMPLATE.format(
        question=escape(data["answer"]["question"]),
        text=escape(data.pop("text")),
        data=json.dumps(data).replace("<", "\\u003c"),  # so that no text can close the script element
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
    )


def _excerpt(workspace: Workspace, cited: Citation) -> Excerpt | None:
    """None where the document has gone or changed, since other text would then be given away."""
    with suppress(UsageError):
        found = views(workspace).excerpt(cited.document_id, cited.start, cited.end, AROUND)
        return found if found and found.quote == cited.quote else None
    return None


def _without_paths(data: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    """A file's id is its path on the server. It gives way to the file's name, and metadata is left out."""
    answer = data["answer"]
    cited = [*answer["citations"], *answer["related"]]
    for citation in cited:
        citation["metadata"] = {}
    for table in answer["tables"]:
        table["citations"] = []
        for cell in (cell for row in table["rows"] if "title" not in table for cell in row["cells"].values()):
            cell["citations"] = []
    known = [(item.id, item.source, item.name) for item in workspace.documents()]
    known += [(own["document_id"], own["source"], own["name"]) for own in cited]  # it may have been removed
    names = {path: file_name(path) for id, source, _ in known for path in (id, source) if _ROOT.match(path)}
    names |= {id: name for id, _, name in known if id in names and name and not _ROOT.match(name)}
    # A query holds a path as a literal, with its backslashes and quotes escaped.
    names |= {with_values("$path", {"path": path})[1:-1]: name for path, name in names.items()}
    everything = "\n".join(_texts(data))
    held = sorted((path for path in names if path in everything), key=len, reverse=True)
    paths = re.compile("|".join(map(re.escape, held)))

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key == "quote" else cleaned(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(cleaned, value))
        return paths.sub(lambda found: names[found[0]], value) if isinstance(value, str) else value

    return cleaned(data) if held else data


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(item)


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((PAGE / name).read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
