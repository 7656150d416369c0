"""Markdown becomes a few known elements, and loses none of its words."""

import random
import re

import pytest

from hoptrace.surfaces.web.markdown import parsed

TAGS = {"p", "br", "hr", "em", "strong", "code", "pre", "h3", "blockquote", "ul", "ol", "li", "a"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "citation", "standing"}
SIGNS = [
    "*",
    "**",
    "_",
    "`",
    "\n",
    "\n\n",
    "\n- ",
    "\n> ",
    "\n# ",
    " | ",
    "\n|-|-|\n",
    "“",
    "”",
    " ",
    "<",
    ">",
]
SIGNS += [
    "[1]",
    "[1]: ",
    "<script>",
    "![",
    "[",
    "](https://a.example)",
    "](javascript:a)",
    "](data:image/png;a)",
]


def flat(nodes):
    for node in nodes:
        yield node
        yield from () if isinstance(node, str) else flat(node.children)


def written(nodes):
    return "".join(
        node
        if isinstance(node, str)
        else f"<{node.tag}{node.value and ' '}{node.value}>{written(node.children)}"
        for node in nodes
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is *due* [1][2][3].", "<p>It is <em>due <citation 1><citation 2>[3]."),
        ("It says “see [2], *not* (Inferred.)” [1]", "<p>It says “see [2], *not* (Inferred.)” <citation 1>"),
        ("It is 2*3*4. (Calculated.)", "<p>It is 2*3*4. <standing calculated>"),
        ("7. Rent\n12. Notice", "<ol><li 7>Rent<li 12>Notice"),
        ("Paid [1]\n\n[1]: https://a.example", "<p>Paid <citation 1><p><citation 1>: https://a.example"),
        ("| a |\n|---|\n| b | c |", "<pre>| a |\n|---|\n| b | c |"),
        ("`[1]` <b>", "<p><code>[1] <b>"),
    ],
)
def test_what_markdown_would_change_stays_as_it_was_written(text, expected):
    assert written(parsed(text, 2)) == expected


def test_any_text_gives_known_elements_and_keeps_its_words():
    dice = random.Random(0)
    for _ in range(1500):
        text = "".join(
            f"{dice.choice(SIGNS)}{dice.choice(['', f'w{n}x'])}" for n in range(dice.randrange(20))
        )
        nodes = parsed(text, 1)

        elements = [node for node in flat(nodes) if not isinstance(node, str)]
        assert {node.tag for node in elements} <= TAGS, text
        assert all(node.value.startswith("https://") for node in elements if node.tag == "a"), text
        assert all(word in written(nodes) for word in re.findall(r"w\d+x", text)), text
