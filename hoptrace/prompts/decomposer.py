"""The decomposer's prompt."""

from pydantic import BaseModel

from hoptrace.domain.schema import Schema, SchemaType
from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

INSTRUCTIONS = """\
You prepare a question for a knowledge base. Do not answer it.
question: the question so that it stands alone. Replace pronouns and gaps from the earlier turns. Keep \
its language and the spelling of its names.
moves: one to four, each asking for one thing, in the words of the schema where they fit. A simple question \
stays whole, and so does one that a single query can answer. Write #1 for the answer to move 1, and so on; \
moves without such a reference run at the same time.
"""


class DecomposerReply(BaseModel):
    question: str


def prompt(tools: str, question: str, workspace: str, schema: str, graph: str, turns: str) -> Prompt:
    sections = [workspace, schema and f"Schema:\n{schema}", graph and f"Graph:\n{graph}", turns]
    material = "\n\n".join(filter(None, [*sections, f"Question: {question}"]))
    return Prompt("decomposer", INSTRUCTIONS + tools, material, (ANY_DOCUMENT,), 600)


def describe_schema(schema: Schema | None) -> str:
    return "\n".join(map(_described, schema.types)) if schema else ""


def _described(type: SchemaType) -> str:
    ends = " -> ".join("|".join(end) or "any" for end in (type.subjects, type.objects))
    said = f"{type.kind} {type.name}{f' ({ends})' if type.kind == 'relation' else ''}"
    return (
        said + (f": {type.description}" if type.description else "") + (" (learned)" if type.learned else "")
    )
