"""The tool `calculate`: arithmetic over numbers and dates."""

from collections.abc import Mapping

from pydantic import BaseModel

from hoptrace.domain.answers import Hop
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.moves import Observation, Result
from hoptrace.tools.arithmetic import CalculationError, calculate, shown
from hoptrace.tools.library import Library, WrongMove
from hoptrace.tools.tool import Tool


class CalculateTool(Tool):
    name = "calculate"
    description = "a value that another move needs."

    class Arguments(BaseModel):
        text: str

    def is_open(self, library: Library) -> bool:
        return True

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        try:
            hop = calculation_hop(arguments.text)
        except CalculationError as problem:
            raise WrongMove(f"It cannot be done: {problem}.") from None
        return Observation(results=(Result((hop,), "entity", "value", heading="a calculation"),))


def calculation_hop(expression: str) -> Hop:
    """Its query only hands the result back. `recalculate` is what works it out again."""
    row = {"expression": expression, "value": shown(calculate(expression))}
    cypher = "RETURN $expression AS expression, $value AS value"
    return Hop(f"calculate {expression} = {row['value']}", cypher, row, [dict(row)], move=CalculateTool.name)


def recalculate(parameters: Mapping[str, Json]) -> list[Row]:
    try:
        return calculation_hop(str(parameters.get("expression"))).rows
    except CalculationError as problem:
        raise WrongMove(str(problem)) from None
