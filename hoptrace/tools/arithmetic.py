"""Evaluates an expression over numbers and dates, with decimals and without `eval`."""

import ast
import calendar
import operator
import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

Value = Decimal | date | bool | str
LONGEST = 2000  # characters
LARGEST = 10**24
_NUMBER = re.compile(r"\d+(?:[.,'’\u202f\xa0]\d+)*")


class CalculationError(ValueError):
    pass


def _shift(day: date, months: Decimal) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + int(months), 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    if abs(exponent) > 1000:
        raise CalculationError("the exponent is too large")
    return base**exponent


FUNCTIONS: dict[str, Any] = {
    "abs": abs,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values, Decimal(0)),
    "avg": lambda *values: sum(values, Decimal(0)) / len(values),
    "round": lambda value, places=0: value.quantize(Decimal(1).scaleb(-int(places)), ROUND_HALF_UP),
    "date": lambda day: day + timedelta(),
    "add_days": lambda day, days: day + timedelta(int(days)),
    "add_months": _shift,
    "add_years": lambda day, years: _shift(day, 12 * years),
    "days_between": lambda first, second: Decimal((second - first).days),
    "year": lambda day: Decimal(day.year),
    "weekday": lambda day: calendar.day_name[day.weekday()],
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
}


def calculate(expression: str) -> Value:
    try:
        value: Value = _value(_parsed(expression))
        return value
    except CalculationError:
        raise
    except ZeroDivisionError:
        raise CalculationError("it divides by zero") from None
    except (ArithmeticError, AttributeError, RecursionError, TypeError, ValueError):
        raise CalculationError("a value in it is of the wrong kind, or out of range") from None


def operands(expression: str) -> list[Decimal]:
    given = (node.value for node in ast.walk(_parsed(expression)) if isinstance(node, ast.Constant))
    return [Decimal(str(value)) for value in given if type(value) in (int, float)]


def days_in(expression: str) -> list[date]:
    given = (node.value for node in ast.walk(_parsed(expression)) if isinstance(node, ast.Constant))
    return [date.fromisoformat(value) for value in given if isinstance(value, str)]


def shown(value: Value) -> str:
    if isinstance(value, Decimal):
        return f"{float(value):.12g}" if abs(value) < 1 else f"{value:.6f}".rstrip("0").rstrip(".")
    return str(value)


def numbers_in(text: str) -> Iterator[set[Decimal]]:
    """For each written number, its readings: 1.234 is one thing in English and another in German."""
    for found in _NUMBER.findall(text):
        digits = re.sub(r"['’\u202f\xa0]", "", found)
        readings = {
            Decimal(digits.replace(group, "").replace(point, "."))
            for group, point in (",.", ".,")
            if re.fullmatch(
                rf"(?:\d+|\d{{1,3}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{point}]\d+)?", digits
            )
        }
        yield readings or set(map(Decimal, re.findall(r"\d+", found)))


def rounds_to(value: Decimal, written: Decimal) -> bool:
    """Whether `written` may be the value, rounded, perhaps as a percentage or in thousands or millions."""
    exponent = int(written.as_tuple().exponent)
    # "4,300" may be rounded to hundreds, but "20" is not 24.
    unit = Decimal(1).scaleb(
        exponent or min(int(written.normalize().as_tuple().exponent), written.adjusted() - 1)
    )
    unit = max(unit, Decimal(1)) if not exponent else unit
    scaled = (abs(value).scaleb(power) for power in (0, 2, -3, -4, -6, -8, -9, 3, 6))
    return any(abs(one - written) <= unit / 2 and (written or not value) for one in scaled)


def _parsed(expression: str) -> ast.expr:
    if len(expression) > LONGEST:
        raise CalculationError(f"it is longer than {LONGEST:,} characters")
    try:
        return ast.parse(
            expression.translate(str.maketrans("−×÷", "-*/")).replace("^", "**").strip(), mode="eval"
        ).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise CalculationError("it is no expression. Write numbers without units or separators") from None


def _value(node: ast.expr) -> Any:
    """Every step is bounded: to make an integer of a huge one would take minutes."""
    if isinstance(value := _step(node), Decimal) and not abs(value) < LARGEST:
        raise OverflowError
    return value


def _step(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return Decimal(str(number))
        case ast.Constant(value=str() as day):
            return date.fromisoformat(day)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(operand))
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            first, second = _value(left), _value(right)
            if isinstance(first, str) or isinstance(second, str):
                raise TypeError
            is_days = isinstance(first, date) and isinstance(second, Decimal)
            result = _OPERATORS[type(op)](first, timedelta(int(second)) if is_days else second)
            return Decimal(result.days) if isinstance(result, timedelta) else result
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            listed = [item for given in arguments for item in getattr(given, "elts", [given])]
            return FUNCTIONS[name](*map(_value, listed))
    raise CalculationError(
        "it may hold only numbers without separators, dates in quotes, arithmetic and the listed functions"
    )
