"""Writes as plain text what a page shows by position: raised and lowered text, fractions, list numbers."""

import re

SUPERSCRIPTS = dict(zip("0123456789+-−–=(),", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾˒", strict=True))
SUBSCRIPTS = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
# Raised only for looks, or already set apart: ordinal endings, signs such as ®, and "[3]".
NEEDS_NO_MARK = re.compile(r"st|nd|rd|th|er|ère|ème|[\W_]*|\[.*\]|\(\D\)")
ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
LARGEST_LETTERED = 3999


def raised(text: str) -> str:
    return _shifted(text, SUPERSCRIPTS, "^")


def lowered(text: str) -> str:
    return _shifted(text, SUBSCRIPTS, "_")


def _shifted(text: str, forms: dict[str, str], mark: str) -> str:
    core = text.strip()
    if core.strip(",") and all(character in forms for character in core):
        return text.replace(core, "".join(map(forms.__getitem__, core)))
    return text if NEEDS_NO_MARK.fullmatch(core) else text.replace(core, mark + grouped(core))


def grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\d.]*|\w|\([^()]*\)", text) else f"({text})"


def fraction(numerator: str, denominator: str) -> str:
    """In brackets, so that two and a half cannot be read as 21/2."""
    return f"({grouped(numerator)}/{grouped(denominator)})"


def list_number(number: int, style: str) -> str:
    """`style` is how the list writes its first number: 1, 01, a, A, i or I."""
    if style.lower() not in ("a", "i") or not 0 < number <= LARGEST_LETTERED:
        return f"{number:02}" if style == "01" else str(number)
    written = ""
    if style.lower() == "a":
        written = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for worth, letters in ROMAN:
            count, number = divmod(number, worth)
            written += letters * count
    return written.upper() if style.isupper() else written
