"""Raised and lowered type as Unicode, so that it never fuses with a number."""

RAISED = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
LOWERED = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")


def superscript(text: str) -> str:
    if text in ("st", "nd", "rd", "th"):
        return text
    return text.translate(RAISED) if _fits(text, RAISED) else f"^({text.strip('()')})"


def subscript(text: str) -> str:
    return text.translate(LOWERED) if _fits(text, LOWERED) else f"_({text})"


def _fits(text: str, table: dict[int, int]) -> bool:
    return all(ord(character) in table or not character.isalnum() for character in text)
