"""One answer and its proof as a single HTML file, drawn by the same code as the page."""

import base64
import hashlib
from html import escape
from pathlib import Path

from pydantic_core import to_json

from hoptrace.api import Workspace, views
from hoptrace.domain.answer_text import with_sources
from hoptrace.domain.answers import Answer
from hoptrace.surfaces.web.answers import shown
from hoptrace.surfaces.web.index_page import PAGE

STYLES = ("base.css", "answer.css", "source.css")
SCRIPTS = ("vendor/cytoscape.min.js", "dom.js", "drawing.js", "source.js", "answer.js", "saved.js")
# The file may be passed on, so it holds only the text near each quote.
AROUND = 600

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


def write_answer_file(workspace: Workspace, answer: Answer, seconds: float, path: Path) -> None:
    excerpts = [views(workspace).excerpt(c.document_id, c.start, c.end, AROUND) for c in answer.citations]
    data = to_json({"answer": shown(answer, seconds), "excerpts": excerpts}).decode()
    style, script = (_joined(names) for names in (STYLES, SCRIPTS))
    page = _TEMPLATE.format(
        question=escape(answer.question),
        text=escape(with_sources(answer)),
        data=data.replace("<", "\\u003c"),  # so that a document's text cannot close the script element
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
    )
    path.expanduser().write_text(page, encoding="utf-8")


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((PAGE / name).read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
