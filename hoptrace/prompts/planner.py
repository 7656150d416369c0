"""The planner's prompt."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.domain.plans import AnswerType
from hoptrace.prompts.cypher_generator import RULES, Parameter
from hoptrace.prompts.prompt import ANY_DOCUMENT, Omittable, Prompt

INSTRUCTIONS = f"""\
You plan how to answer a question from a property graph. You see the shape, the stored \
values that the question gives, and the anchors: nodes that its phrases may mean. Under each anchor are \
some relations that lead on from one node that it matches. \
"name>" follows a relationship along its arrow, and "<name" against it; xN counts edges; an indented \
line is a second hop, and "then" lists third hops.

Give one subplan, or up to three where the anchor or the relation is in doubt, or the question compares \
things. Give none if nothing shown can answer. A subplan is a plain path, or else a query.

A plain path:
anchor: the number of the anchor to start from. One that matches a property other than its node's name \
starts from every node with that value.
path: relations to follow from it, written exactly as shown under it, or with no arrow to go either way. \
A path that goes out and back leaves out its start. Its answer is the names at its end, or their number \
when answer_type is "count".
property: a property to read from the nodes at the end, instead of their names.

A query, for all that a path cannot say, such as several conditions, ranking, grouping, a relation that \
is not under the anchor, or a start with no anchor:
cypher, parameters: one Cypher query that gives the whole answer. {RULES}
goals: leave it empty, unless you must see one query's rows before the next can be written. Then give no \
cypher, and describe each query in words."""


class PlannedPath(BaseModel):
    anchor: Omittable[int] = None
    path: list[str] = []
    property: Omittable[str] = None
    cypher: Omittable[str] = None
    parameters: list[Parameter] = []
    goals: list[str] = []


class Plan(BaseModel):
    answer_type: AnswerType
    subplans: list[PlannedPath]


def prompt(question: str, interface: str, failures: Sequence[str], dialect: str) -> Prompt:
    failed = "".join(f"\n- {failure}" for failure in failures)
    again = f"\n\nThese failed. Try another shape, or give no subplan:{failed}" if failures else ""
    return Prompt(
        "planner",
        INSTRUCTIONS.replace("{dialect}", dialect),
        f"{interface}\n\nQuestion: {question}{again}",
        (ANY_DOCUMENT,),
        1200,
    )
