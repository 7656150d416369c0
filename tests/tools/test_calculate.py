from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hoptrace.domain.drafts import Claim
from hoptrace.tools.arithmetic import CalculationError, calculate, shown
from hoptrace.tools.evidence.claim_check import miscalculation

AMOUNTS = st.decimals(1, 10**7, places=2)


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
    ["open('x')", "().__class__", "9**9**9", "1/0", "1,200 + 3", "$5", "1e999", "(" * 500, "max()"],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(CalculationError):
        calculate(expression)


@given(AMOUNTS, AMOUNTS, st.sampled_from("+-*/"), st.integers(1, 3))
def test_no_right_result_is_faulted_and_a_wrong_one_is(first, second, sign, places):
    claim = Claim("", calculation=f"{first} {sign} {second}")
    value = abs(calculate(claim.calculation))
    if value >= 1:
        assert miscalculation(f"It is {value:,.{places}f}.", [claim]) is None
    if 3000 < value < 10**9 and (wrong := round(value * Decimal("1.3"), 2)) not in (first, second):
        assert miscalculation(f"It is {wrong:,}.", [claim])
