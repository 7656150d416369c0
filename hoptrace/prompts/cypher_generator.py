"""The Cypher generator's prompt."""

from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

RULES = """\
The query only reads, and is one statement. Use only the labels, types and properties shown, with arrows \
as shown. But a mutual relation between nodes of one label, such as knowing someone, may be stored either \
way: match it with no arrow. Pass every value as a $parameter, spelt as the graph stores it. Where several \
properties hold a value, use the one that the question means, or all that it may mean. Return names and \
values, never whole nodes, each with an alias; give a node by all that it is "called by", joined by a \
space. Count nodes with count(DISTINCT n). The first column is the answer; add the columns that justify \
it, but not `passages`. Order the rows, leave out \
nulls when ranking, and use LIMIT only for a top or a first. {dialect}"""

INSTRUCTIONS = f"""\
You write one Cypher query for one step towards answering a question. If an earlier step's query is \
shown, extend its pattern; do not copy its rows into yours, since they may be cut short. {RULES}"""

Scalar = str | float | bool | SkipJsonSchema[int]


class Parameter(BaseModel):
    name: str
    value: Scalar | list[Scalar]


class Cypher(BaseModel):
    cypher: str | None
    parameters: list[Parameter] = []


def prompt(question: str, interface: str, goal: str, earlier: str, dialect: str) -> Prompt:
    before = f"\n\nEarlier step:\n{earlier}" if earlier else ""
    material = f"{interface}\n\nQuestion: {question}{before}\n\nThis step: {goal}"
    return Prompt(
        "cypher_generator", INSTRUCTIONS.replace("{dialect}", dialect), material, (ANY_DOCUMENT,), 600
    )
