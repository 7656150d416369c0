"""The planner's prompt."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.domain.plans import AnswerType
from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

INSTRUCTIONS = """\
You plan how to answer a question from a property graph. You see its shape, and the anchors: values that \
phrases of the question may mean. Under each anchor are the relations that really lead on from it. \
"name>" follows a relationship along its arrow, and "<name" against it; xN counts edges; an indented \
line is a second hop, and "then" lists third hops.

Give one subplan, or up to three where the anchor or the relation is in doubt, or the question compares \
things. Give none if the graph cannot answer: any text is searched as well.
anchor: the number of the anchor to start from, or null to start from a label.
path: relations to follow from it, written exactly as shown. A path that goes out and back leaves out \
its start. Its answer is the names at its end, or their number when answer_type is "count".
property: a property to read from the nodes at the end, instead of their names; else null.
goals: only for what a path cannot say, such as filters, ranking, grouping, properties of relationships, \
or a start with no anchor. Each goal is one further query, described in words; the last must give the \
answer. One is nearly always enough."""


class PlannedPath(BaseModel):
    anchor: int | None = None
    path: list[str] = []
    property: str | None = None
    goals: list[str] = []


class Plan(BaseModel):
    answer_type: AnswerType
    subplans: list[PlannedPath]


def prompt(question: str, interface: str, failures: Sequence[str]) -> Prompt:
    failed = "".join(f"\n- {failure}" for failure in failures)
    again = f"\n\nThese failed. Try another shape, or give no subplan:{failed}" if failures else ""
    return Prompt(
        "planner", INSTRUCTIONS, f"{interface}\n\nQuestion: {question}{again}", (ANY_DOCUMENT,), 500
    )
