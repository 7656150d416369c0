"""Code writes each calculated figure into its claim, so that no sign, scale or date can differ."""

import re
from decimal import ROUND_HALF_UP, Decimal

from hoptrace.tools.arithmetic import CalculationError, calculate

SLOT = re.compile(r"\{\s*=([^{}]*)\}")
PLACES, DIGITS = 2, 4  # of a result that was not rounded: decimals, or significant digits if those are more
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])\d+(?:\.\d{3})*,\d{1,2}(?![\d,])|\d\.\d{3}\.\d{3}(?![\d.])")
_DECIMAL_POINT = re.compile(r"(?<![\d.,])\d+(?:,\d{3})*\.\d{1,2}(?![\d.])|\d,\d{3},\d{3}(?![\d,])")


def expressions_in(text: str) -> tuple[str, ...]:
    return tuple(" ".join(found.split()) for found in SLOT.findall(text))


def filled(text: str, evidence: str = "") -> str:
    """With each {=expression} as its value, written as the evidence writes numbers.

    One that cannot be worked out stays as it is, and its claim then fails verification.
    """
    has_commas = len(_DECIMAL_COMMA.findall(evidence)) > len(_DECIMAL_POINT.findall(evidence))

    def value_of(slot: re.Match[str]) -> str:
        try:
            value = calculate(slot[1])
        except CalculationError:
            return slot[0]
        if isinstance(value, bool):
            return slot[1].strip() if value else slot[0]
        if not isinstance(value, Decimal):
            return str(value)
        number = _written(value, slot[1].strip())
        # The claim may have a sign of its own before it, or before its currency.
        before = text[: slot.start()].rstrip("$£€¥")[-1:]
        number = f"({number})" if value < 0 and before and before in "+-−" else number
        return number.translate(str.maketrans(",.", ".,")) if has_commas else number

    return SLOT.sub(value_of, text)


def _written(value: Decimal, expression: str) -> str:
    is_rounded = expression.startswith("round(") and -int(value.as_tuple().exponent) <= 12
    if not is_rounded and -int((value := value.normalize()).as_tuple().exponent) > 6:
        places = max(PLACES, DIGITS - 1 - value.adjusted())
        value = value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    is_year = "year(" in expression or (
        1900 <= value <= 2100 and re.fullmatch(r"\d{4} ?[-+] ?\d\d?", expression)
    )
    return format(value or abs(value), "f" if is_year else ",f")
