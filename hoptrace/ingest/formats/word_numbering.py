"""The numbers that Word puts before clauses, headings and list items."""

import re
from collections import ChainMap
from collections.abc import Iterator
from typing import Any

from hoptrace.ingest.notation import list_number

Element = Any  # lxml has no types

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
NUMBER_STYLES = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
}
LEVELS = 9


def setting(element: Element, *names: str) -> str:
    """Empty if it is not set; "on" if it is set with no value."""
    found = None if element is None else element.find("/".join(W + name for name in names))
    return "" if found is None else str(found.get(W + "val", "on"))


def run_settings(settings: Element) -> dict[str, str]:
    """By name, what an `rPr` element sets. For `rFonts` that is the font of Latin letters."""
    found = {
        own.tag.rpartition("}")[2]: own.get(W + "val", "on") for own in settings if own.tag != W + "rFonts"
    }
    fonts = settings.find(W + "rFonts")
    font = None if fonts is None else fonts.get(W + "asciiTheme") or fonts.get(W + "ascii")
    return found | ({"rFonts": font} if font else {})


class Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(W + "styleId"): style for style in root.iter(W + "style")}
        self._of_runs: dict[str, dict[str, str]] = {}

    def lineage(self, style_id: str) -> Iterator[Element]:
        """A style, then those that it is based on."""
        seen = set()
        while style_id in self._by_id and style_id not in seen:
            seen.add(style_id)
            yield self._by_id[style_id]
            style_id = setting(self._by_id[style_id], "basedOn")

    def of_runs(self, style_id: str) -> dict[str, str]:
        if style_id not in self._of_runs:
            own = [
                run_settings(found) for style in self.lineage(style_id) for found in style.findall(W + "rPr")
            ]
            self._of_runs[style_id] = dict(ChainMap(*own))
        return self._of_runs[style_id]

    def name(self, style_id: str) -> str:
        return setting(self._by_id.get(style_id), "name").lower()

    def setting(self, element: Element, *names: str) -> str:
        """A paragraph's or a run's own setting, or else that of its style."""
        if own := setting(element, *names):
            return own
        style_id = setting(element, names[0], "pStyle" if names[0] == "pPr" else "rStyle")
        return next(filter(None, (setting(style, *names) for style in self.lineage(style_id))), "")


class Numbering:
    """Counts paragraphs as they come, so each is to be shown once, in order."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        parts = [] if root is None else list(root)
        self._lists = {part.get(W + "numId"): part for part in parts if part.tag == W + "num"}
        self._schemes = {
            part.get(W + "abstractNumId"): part for part in parts if part.tag == W + "abstractNum"
        }
        self._linked = {setting(scheme, "styleLink"): scheme for scheme in self._schemes.values()}
        self._counts: dict[Element, dict[int, int]] = {}  # lists of one scheme share their count
        self._started: set[tuple[str, int]] = set()

    def depth(self, paragraph: Element) -> int:
        """How many items of a list it stands under. The styles "List Bullet 2" and so on are lists apart."""
        if self._styles.setting(paragraph, "pPr", "numPr", "numId") == "0":
            return 0
        style = re.fullmatch(r"list(?: \w+)? (\d)", self._styles.name(setting(paragraph, "pPr", "pStyle")))
        level = self._styles.setting(paragraph, "pPr", "numPr", "ilvl")
        return max(int(level) if level.isdecimal() else 0, int(style[1]) - 1 if style else 0)

    def label(self, paragraph: Element) -> str:
        list_id = self._styles.setting(paragraph, "pPr", "numPr", "numId")
        scheme = self._schemes.get(setting(self._lists.get(list_id), "abstractNumId"))
        if link := setting(scheme, "numStyleLink"):
            scheme = self._linked.get(link)
        if scheme is None:
            return ""
        levels = {
            int(level.get(W + "ilvl")): level
            for level in (*scheme.iter(W + "lvl"), *self._lists[list_id].iter(W + "lvl"))
        }
        style_id = setting(paragraph, "pPr", "pStyle")
        tied = (depth for depth, level in levels.items() if style_id and setting(level, "pStyle") == style_id)
        depth = int(
            setting(paragraph, "pPr", "numPr", "ilvl")
            or next(tied, 0)
            or self._styles.setting(paragraph, "pPr", "numPr", "ilvl")
            or 0
        )
        counts = self._count(self._counts.setdefault(scheme, {}), list_id, levels, depth)
        if setting(levels.get(depth), "numFmt") == "bullet":
            return ""
        is_legal = setting(levels.get(depth), "isLgl") in ("on", "1", "true")

        def number(match: re.Match[str]) -> str:
            outer = int(match[1]) - 1
            style = "decimal" if is_legal else setting(levels.get(outer), "numFmt")
            return "" if style == "none" else list_number(counts.get(outer, 1), NUMBER_STYLES.get(style, "1"))

        return re.sub(r"%(\d)", number, setting(levels.get(depth), "lvlText"))

    def _count(
        self, counts: dict[int, int], list_id: str, levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        overrides = self._lists[list_id].iter(W + "lvlOverride")
        restarts = {
            int(override.get(W + "ilvl")): setting(override, "startOverride") for override in overrides
        }
        if restarts.get(depth) and (list_id, depth) not in self._started:
            counts.pop(depth, None)
        self._started.add((list_id, depth))
        if depth in counts:
            counts[depth] += 1
        for outer in range(min(depth + 1, LEVELS)):
            counts.setdefault(outer, int(restarts.get(outer) or setting(levels.get(outer), "start") or 0))
        for inner in range(depth + 1, LEVELS):
            if depth < int(setting(levels.get(inner), "lvlRestart") or inner):
                counts.pop(inner, None)
        return counts
