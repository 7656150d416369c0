"""The prompts of the Cypher generator and of repair."""

import json
from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.domain.answers import Attempt
from hoptrace.domain.plans import Query
from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

RULES = """\
The query only reads, and is one statement. Use only the labels, types and properties shown, with arrows \
as shown. Pass every value as a $parameter, spelt as the graph stores it. Return names and values, \
never whole nodes, each with an alias. The first column is the answer; add the columns that justify it, \
and `passages` where a relationship has it, under an alias that ends so. Order the rows. {dialect}"""

WRITE = f"""\
You write one Cypher query for one step towards answering a question. If an earlier step's query is \
shown, extend its pattern; do not copy its rows into yours, since they may be cut short. {RULES}"""

REPAIR = f"""\
A Cypher query failed, found nothing, or found more rows than the cap. Correct its predicates, \
directions, values and bindings, and keep its shape. Never loosen a condition that the question states: \
if the query is right and no rows is the true answer, give cypher as null. {RULES}"""

Scalar = str | int | float | bool


class Parameter(BaseModel):
    name: str
    value: Scalar | list[Scalar]


class Cypher(BaseModel):
    cypher: str | None
    parameters: list[Parameter] = []


def write(question: str, interface: str, goal: str, earlier: str, dialect: str) -> Prompt:
    before = f"\n\nEarlier step:\n{earlier}" if earlier else ""
    material = f"{interface}\n\nQuestion: {question}{before}\n\nThis step: {goal}"
    return Prompt("cypher_generator", WRITE.replace("{dialect}", dialect), material, (ANY_DOCUMENT,), 600)


def repair(question: str, interface: str, query: Query, attempts: Sequence[Attempt], dialect: str) -> Prompt:
    tried = "\n".join(f"Tried: {attempt.cypher}\nProblem: {attempt.problem}" for attempt in attempts)
    parameters = json.dumps(query.parameters, ensure_ascii=False)
    material = (
        f"{interface}\n\nQuestion: {question}\nThis step: {query.description}"
        f"\n\n{tried}\nParameters: {parameters}"
    )
    return Prompt("repair", REPAIR.replace("{dialect}", dialect), material, (ANY_DOCUMENT,), 600)
