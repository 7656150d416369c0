import pytest

from hoptrace.tools.arithmetic import CalculationError, calculate, shown


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", "0.3"),
        ("round(2.5) * 2^3", "24"),
        ("sum([1, 2, 3]) − 10", "-4"),
        ('add_months("2024-01-31", 1)', "2024-02-29"),
        ('date("2023-05-08") - 7', "2023-05-01"),
        ('days_between("2023-01-01", "2023-03-01")', "59"),
        ('weekday("2023-05-08")', "Monday"),
        ("3 > 2", "True"),
    ],
)
def test_it_calculates(expression, value):
    assert shown(calculate(expression)) == value


@pytest.mark.parametrize(
    "expression",
    [
        "open('x')",
        "().__class__",
        "9**9**9",
        "round(1,(10**999)**300)",
        "add_days('2020-01-01', 10**999)",
        "1/0",
        "1,200 + 3",
        "$5",
        "1e999",
        "(" * 500,
        "max()",
    ],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(CalculationError):
        calculate(expression)
