"""Markdown, kept as it is, with a section at each heading and table."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import yaml
from markdown_it import MarkdownIt

from hoptrace.domain.documents import Document, Section
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.outline import HeadingPath
from hoptrace.ingest.text_file import clean, read_text

FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w#])((?:.*\n){1,200}?)(?:---|\.\.\.)[ \t]*(?:\n|$)")
MAX_HEADING = 300
BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
INLINE = MarkdownIt("commonmark")


def read(path: Path) -> Iterator[Document]:
    text = read_text(path)
    front = FRONT_MATTER.match(text)
    fields = _front_matter(front[1]) if front else {}
    # Left in, the closing dashes would turn the front matter into a heading.
    body = "\n" * front[0].count("\n") + text[front.end() :] if front else text
    title, sections = _outline(text, body)
    yield Document(
        str(path),
        text,
        title=fields.get("title", title),
        source=str(path),
        line=1,
        sections=sections,
        date=iso_date(fields.get("date", "")),
    )


def _front_matter(source: str) -> dict[str, str]:
    try:
        fields = yaml.load(source, yaml.BaseLoader)  # builds strings, lists and dicts only
    except (yaml.YAMLError, RecursionError):
        # "title: Dune: Part Two" is not YAML, but people write it.
        fields = dict(re.findall(r"^(\w+): +(.+)$", source, re.MULTILINE))
    if not isinstance(fields, dict):
        return {}
    return {key.lower(): clean(value) for key, value in fields.items() if value and isinstance(value, str)}


def _outline(text: str, body: str) -> tuple[str, tuple[Section, ...]]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    text_end = len(text.rstrip())
    path = HeadingPath()
    sections: dict[int, Section] = {}
    headings: list[tuple[int, str]] = []
    for token, following in pairwise(BLOCKS.parse(body)):
        if token.map is None:
            continue
        start, end = (starts[line] for line in token.map)
        if token.type == "heading_open" and token.level == 0 and (words := _plain(following.content)):
            level = int(token.tag[1])
            headings.append((level, words))
            sections[start] = Section(start, path.enter(level, words))
        elif token.type == "table_open":
            sections[start] = Section(start, path.current, lines[token.map[0]].strip())
            if end < text_end:
                sections[end] = Section(end, path.current)
    levels = [level for level, _ in headings]
    title = headings[0][1] if levels[:1] == [1] and levels.count(1) == 1 else ""
    return title, tuple(sections.values())


def _plain(heading: str) -> str:
    if len(heading) > MAX_HEADING:  # a paragraph above a rule, not meant as a heading
        return ""
    tokens = INLINE.parseInline(heading)[0].children or []
    kept = ("text", "code_inline", "softbreak")
    parts = (" " if token.type == "softbreak" else token.content for token in tokens if token.type in kept)
    return " ".join("".join(parts).split())
