"""The prompt that repairs a query. Its reply is the generator's."""

import json
from collections.abc import Sequence

from hoptrace.domain.answers import Attempt
from hoptrace.domain.plans import Query
from hoptrace.prompts.cypher_generator import RULES
from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

INSTRUCTIONS = f"""\
A Cypher query failed, found nothing, or found more rows than the cap. Correct its predicates, \
directions, values and bindings, and keep its shape. Never loosen a condition that the question states: \
if the query is right and no rows is the true answer, give cypher as null. {RULES}"""


def prompt(question: str, interface: str, query: Query, attempts: Sequence[Attempt], dialect: str) -> Prompt:
    tried = "\n".join(f"Tried: {attempt.cypher}\nProblem: {attempt.problem}" for attempt in attempts)
    parameters = json.dumps(query.parameters, ensure_ascii=False)
    material = (
        f"{interface}\n\nQuestion: {question}\nThis step: {query.description}"
        f"\n\n{tried}\nParameters: {parameters}"
    )
    return Prompt("repair", INSTRUCTIONS.replace("{dialect}", dialect), material, (ANY_DOCUMENT,), 600)
