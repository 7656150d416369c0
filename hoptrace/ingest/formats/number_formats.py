"""A spreadsheet's value as its number format shows it. Dates are written as ISO, which has one reading."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from hoptrace.domain.tables import Cell

TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)|[eE][-+]0+|.', re.DOTALL)
CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
DIGITS = ("0", "#", "?")
ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


def shown_cell(value: object, code: str) -> Cell:
    if isinstance(value, bool):
        return Cell(str(value).upper())
    if isinstance(value, int | float) and math.isfinite(value):
        return _number_cell(value, code)
    if isinstance(value, date):
        text = value.isoformat()[:10]
        letters = {token.lower() for token in TOKEN.findall(code)}
        if isinstance(value, datetime) and value.time() != time() and "h" in letters:
            text = value.isoformat(" ", "seconds")
        elif "y" in letters and "d" not in letters:
            return Cell(text[: 7 if "m" in letters else 4], text)
        return Cell(text, text)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return Cell(f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}")
    return Cell("" if value is None else str(value))


def _number_cell(value: float, code: str) -> Cell:
    tokens, sign = _section(code, value)
    number = Decimal(f"{value:.15g}") * 100 ** tokens.count("%")
    text = (sign + _written(abs(number), tokens)).strip() if tokens else ""
    is_code = "0" in tokens and re.match(r"0\d|\(?\d+\)?[- ]\d+(?:$|-)", text)
    if is_code or not text:
        return Cell(text)
    return Cell(text, int(number) if number == int(number) and abs(number) < 2**63 else float(number))


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections[:3]


def _section(code: str, value: float) -> tuple[list[str], str]:
    """The part of the format that is for this value, and the minus sign if that part shows none."""
    sections, sign = _sections(code), "-" * (value < 0)
    if CONDITION.search(code):
        for tokens in sections:
            test = CONDITION.search("".join(tokens))
            if not test or "=><"[(value > float(test[2])) - (value < float(test[2]))] in test[1]:
                return tokens, sign * (not {"-", "(", "\\-", "\\("} & set(tokens))
        return ["General"], sign
    if value < 0 and len(sections) > 1:
        # A loss that is marked by colour alone would read as a gain.
        is_marked = re.search(r"[-−–(▲△▼]|[CD][Rr]", "".join(map(_literal, sections[1])))
        return sections[1], "" if is_marked else sign
    return sections[2 if value == 0 and len(sections) > 2 else 0], sign


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in '"\\':
        return token[1:].removesuffix('"') if token[0] == '"' else token[1]
    return "" if len(token) > 1 else token


def _written(number: Decimal, tokens: list[str]) -> str:
    places = [at for at, token in enumerate(tokens) if token in DIGITS]
    if not places:
        general = f"{float(number):.15g}"
        return "".join(general if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    is_fraction = "/" in tokens[start : end + 1]
    while end < len(tokens) and (tokens[end] in ",." or re.fullmatch(r"[eE][-+]0+|[/\d]", tokens[end])):
        end += 1
    pattern = tokens[start:end]
    middle = _fraction(number, pattern) if is_fraction else _digits(number, pattern)
    return "".join((*map(_literal, tokens[:start]), middle, *map(_literal, tokens[end:])))


def _fraction(number: Decimal, pattern: list[str]) -> str:
    under = "".join(pattern).rpartition("/")[2]
    if under.isdigit() and int(under):
        whole, part = divmod(round(number * int(under)), int(under))
        rest = f"{part}/{under}" if part else ""
    else:
        whole, left = divmod(Fraction(number).limit_denominator(10 ** len(under) - 1), 1)
        rest = str(left or "")
    return f"{whole or ''} {rest}".strip() or "0"


def _digits(number: Decimal, pattern: list[str]) -> str:
    exponent = ""
    if len(pattern[-1]) > 2 and pattern[-1][0] in "eE":
        power = number.adjusted() if number else 0
        exponent, number, pattern = f"E{power:+03}", number.scaleb(-power), pattern[:-1]
    while pattern[-1] == ",":  # each divides by a thousand
        number, pattern = number / 1000, pattern[:-1]
    point = pattern.index(".") if "." in pattern else len(pattern)
    before, after = pattern[:point], [token for token in pattern[point:] if token in DIGITS]
    whole, _, decimals = f"{number.quantize(Decimal(1).scaleb(-len(after)), context=ROUNDING):f}".partition(
        "."
    )
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    whole = whole.lstrip("0").zfill(before.count("0"))
    whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole) if "," in before else _into_places(whole, before)
    return whole + ("." + decimals if decimals else "") + exponent


def _into_places(digits: str, pattern: list[str]) -> str:
    """Fills a pattern such as 000-0000 from the right."""
    left, written = list(digits), []
    for token in reversed(pattern):
        if left:
            written.append(left.pop() if token in DIGITS else _literal(token))
    return "".join((*left, *reversed(written)))
