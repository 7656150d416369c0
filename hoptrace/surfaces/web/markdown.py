"""An answer's Markdown as a tree of a few known elements, so that the page parses no HTML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from hoptrace.operations.views import KIND_MARKS, MARKS

_STANDINGS = {mark.strip(): name for name, mark in (MARKS | KIND_MARKS).items() if mark}
_MARK = re.compile("(" + "|".join([r"\[\d{1,6}\]", *map(re.escape, _STANDINGS)]) + ")")
_QUOTE = re.compile(r"“[^“”\n]*”")


@dataclass(frozen=True, slots=True)
class Node:
    """`tag` is HTML's, `citation` or `standing`. `value` is a number, a standing or an address."""

    tag: str
    children: "list[Node | str]" = field(default_factory=list)
    value: str = ""


def _quote(state: StateInline, silent: bool) -> bool:
    """A quote stays exact: its signs are no markup, and its bracketed numbers cite nothing of ours."""
    if not (found := _QUOTE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("quote", "", 0).content = found[0]
    state.pos = found.end()
    return True


# With references, a model could turn every [1] into a link. A line of dashes under a sentence is no heading.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "lheading"])
_PARSER.inline.add_terminator_char("“")
_PARSER.inline.ruler.after("text", "quote", _quote)


def parsed(text: str, citations: int) -> list[Node | str]:
    return _Tree(text.split("\n"), citations).children(SyntaxTreeNode(_PARSER.parse(text)))


@dataclass(frozen=True)
class _Tree:
    lines: list[str]
    citations: int

    def children(self, parent: SyntaxTreeNode) -> list[Node | str]:
        return [made for child in parent.children for made in self._made(child)]

    def _made(self, node: SyntaxTreeNode) -> Iterator[Node | str]:
        match node.type:
            case "text":
                yield from map(self._marked, filter(None, _MARK.split(node.content)))
            case "quote":
                yield node.content
            case "softbreak":
                yield Node("br")
            case "code_inline":
                yield Node("code", [node.content])
            case "fence" | "code_block":
                yield Node("pre", [node.content.rstrip("\n")])
            case "image":
                yield f"[image: {node.content or 'no description'}, {node.attrs['src']}]"
            case "link" if str(node.attrs["href"]).lower().startswith(("https://", "http://")):
                yield Node("a", self.children(node), str(node.attrs["href"]))
            case "link":
                yield from [*self.children(node), f" ({node.attrs['href']})"]
            case "em" | "strong" if _is_inside_a_word(node):  # 2*3*4 must not read as 234
                yield from [node.markup, *self.children(node), node.markup]
            case "table" if node.map and _loses_cells(rows := self.lines[slice(*node.map)]):
                yield Node("pre", ["\n".join(rows)])
            case "list_item":  # a clause keeps its own number
                yield Node("li", self.children(node), node.info)
            case "heading":
                yield Node("h3", self.children(node))
            case _ if node.type == "inline" or node.hidden:
                yield from self.children(node)
            case _:
                yield Node(node.tag, self.children(node))

    def _marked(self, piece: str) -> Node | str:
        if piece in _STANDINGS:
            return Node("standing", value=_STANDINGS[piece])
        is_citation = _MARK.fullmatch(piece) and 1 <= int(piece[1:-1]) <= self.citations
        return Node("citation", value=str(int(piece[1:-1]))) if is_citation else piece


def _is_inside_a_word(node: SyntaxTreeNode) -> bool:
    before = node.previous_sibling
    last = before.content[-1:] if before and before.type == "text" else ""
    return last.isascii() and last.isalnum()


def _loses_cells(rows: list[str]) -> bool:
    """Markdown drops the cells that a row has beyond its header's."""
    widths = [len(escapedSplit(row.lstrip("> ").strip().strip("|"))) for row in rows]
    return max(widths) > widths[1]
