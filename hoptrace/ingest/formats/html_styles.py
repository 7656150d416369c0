"""The few CSS properties that change what a page says, from its style sheets and `style` attributes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import cssselect
import tinycss2

Element = Any  # lxml has no types

PROPERTIES = (
    "display",
    "visibility",
    "opacity",
    "text-decoration",
    "text-decoration-line",
    "font-family",
    "vertical-align",
)
# A rule with none of these values matters only if it overrules one that has.
TELLING = re.compile(r"none|hidden|collapse|line-through|symbol|dings|super|sub|^0$")
CLASS_OR_ID = re.compile(r"[.#]([\w-]+)")


def style_of(element: Element) -> dict[str, str]:
    return _declared(element.get("style", ""))


@lru_cache(maxsize=4096)
def _declared(style: str) -> dict[str, str]:
    return {
        own.lower_name: _value(own) for own in sorted(_declarations(style), key=lambda own: own.important)
    }


def _declarations(content: Any) -> list[Any]:
    return [own for own in tinycss2.parse_blocks_contents(content) if own.type == "declaration"]


def _value(declaration: Any) -> str:
    return str(tinycss2.serialize(declaration.value)).strip().lower()


def apply_style_sheets(root: Element) -> None:
    """Writes into each element's `style` what the page's own sheets say of it."""
    sheets = [own.text or "" for own in root.iter("style") if "print" not in own.get("media", "")]
    rules = [rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet), False)]
    telling = {own.lower_name for _, own in rules if TELLING.search(_value(own))}
    if not telling:
        return
    names = {name for value in root.xpath("//@class|//@id") for name in value.split()}
    said: dict[Element, list[tuple[tuple[int, ...], str]]] = {}
    for selectors, own in rules:
        for selector in selectors if own.lower_name in telling else ():
            written = f"{own.lower_name}:{_value(own)}{'!important' * own.important};"
            for specificity, element in _matches(root, selector, names):
                said.setdefault(element, []).append((specificity, written))
    for element, found in said.items():
        found.sort(key=lambda pair: pair[0])
        element.set("style", "".join(written for _, written in found) + element.get("style", ""))


def _rules(rules: list[Any], is_conditional: bool) -> Iterator[tuple[list[str], Any]]:
    """What shows on any screen is read, so a rule for some screens may show text but not hide it."""
    for rule in rules:
        if rule.type == "at-rule" and rule.content and not is_conditional:
            if rule.lower_at_keyword == "media" and tinycss2.serialize(rule.prelude).strip() != "print":
                yield from _rules(tinycss2.parse_rule_list(rule.content), True)
        elif rule.type == "qualified-rule":
            for own in _declarations(rule.content):
                if own.lower_name in PROPERTIES and not (is_conditional and TELLING.search(_value(own))):
                    written = tinycss2.serialize(rule.prelude)
                    yield [written] if "(" in written or "[" in written else written.split(","), own


def _matches(root: Element, written: str, names: set[str]) -> Iterator[tuple[tuple[int, ...], Element]]:
    is_plain = not re.search(r"[(\[\\]", written)
    if is_plain and not names.issuperset(CLASS_OR_ID.findall(written)):
        return  # most rules of a site's sheet name a class that the page lacks
    try:
        selectors = [own for own in cssselect.parse(written) if not own.pseudo_element]
        paths = [cssselect.HTMLTranslator().selector_to_xpath(own) for own in selectors]
    except cssselect.SelectorError:
        return  # as a browser drops a rule that it does not know
    for selector, path in zip(selectors, paths, strict=True):
        if "|" not in written:  # a namespace, which HTML has none of
            yield from ((selector.specificity(), element) for element in root.xpath(path))
