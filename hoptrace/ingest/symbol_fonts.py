"""What the characters of symbol fonts show. Files store them by their place in the font: m for μ."""

SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
}
MEANINGS = {
    "symbol": {code: shown for first, run in SYMBOL.items() for code, shown in enumerate(run, first)},
    "wingdings": dict(zip(b" JLlnopqrx\xa7\xa8\xd8\xe0\xfb\xfc\xfd\xfe", " ☺☹●■☐☐☐☐☒▪☐➢→✗✓☒☑", strict=True)),
    "wingdings 2": dict(zip(b" OPQRST\xa3", " ✗✓☒☑☒☒☐", strict=True)),
    "wingdings 3": {},
    "webdings": dict(zip(b" acr", " ✓☐✗", strict=True)),
}
PRIVATE_AREA = 0xF000


def in_font(text: str, font: str | None) -> str:
    """A symbol that is not known becomes U+FFFD, and not the letter whose place it has."""
    meanings = MEANINGS.get((font or "").strip().lower())
    if meanings is None:
        return text
    return "".join(
        meanings.get(ord(own) & 0xFF, own if own.isspace() else "\ufffd")
        if ord(own) & ~0xFF in (0, PRIVATE_AREA)
        else own
        for own in text
    )
