"""Our messages name commands, settings and paths, which are not for someone at the page."""

import re

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z`])")
_FOR_AN_OPERATOR = re.compile(r"`hoptrace|\bpip install|(?<!\S)--[a-z]|\b(?:HOPTRACE|OPENAI|NEO4J|HF)_[A-Z]")
_ADDRESS = re.compile(r" at \w[\w+]*://\S*[^\s.,:;)]")
_FOLDERS = re.compile(r"""(?<![^\s'"(\[])(?:/|[A-Z]:\\)(?:[^\s/\\'"]+[/\\])+""")
WAY_OUT = "Whoever runs the server can change that."


def for_the_page(message: str, workspace: str = "") -> str:
    """Keeps the cause, and says who can take the way out."""
    if workspace:
        message = re.sub(rf"{re.escape(workspace)}(?:[/\\]tenants[/\\][^\s/\\]*[^\s/\\.:])?", "\0", message)
        message = re.sub(r"\0[/\\]", "", message).replace("the workspace \0", "\0")
        message = re.sub("^\0", "This workspace", message).replace("\0", "this workspace")
    sentences = _SENTENCE_END.split(_FOLDERS.sub("", _ADDRESS.sub("", message)))
    kept = [sentence for sentence in sentences if not _FOR_AN_OPERATOR.search(sentence)]
    return " ".join(
        kept if kept == sentences else [*(kept or ["The server is not set up for this."]), WAY_OUT]
    )
