"""The schema expander: rules on the types that extraction used and the seed lacks, and makes columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Protocol

from hoptrace.agents.construction.context import IndexContext
from hoptrace.domain.columns import Column
from hoptrace.domain.documents import Failure
from hoptrace.domain.schema import Growth, Proposal, Schema, SchemaType, type_name
from hoptrace.models.batches import Batched
from hoptrace.models.budget import BudgetSpent
from hoptrace.models.chat import BadReply, Chat
from hoptrace.prompts import columns
from hoptrace.prompts import schema_expander as prompts
from hoptrace.stores.ledger.schemas import Schemas
from hoptrace.tools.resolution.keys import name_words

if TYPE_CHECKING:
    from hoptrace.state.index import IndexState, IndexUpdate

COLUMNS_PER_CALL = 8
MOST_WORDS = 40

# Accepts a well-supported proposal, or folds it into one of the known types of its kind.
_Judge = Callable[[Proposal, Sequence[SchemaType]], Proposal]


class SchemaExpander(Protocol):
    def expand(self, schemas: Schemas) -> list[Failure]:
        """Records a decision on each proposal. Raises BudgetSpent, after recording, if some had to wait."""


@dataclass(frozen=True)
class ChatSchemaExpander:
    """Asks the model, once for each type about to be accepted, whether it is a synonym."""

    chat: Chat

    def expand(self, schemas: Schemas) -> list[Failure]:
        failures = []
        spent: list[BudgetSpent] = []

        def judge(proposal: Proposal, known: Sequence[SchemaType]) -> Proposal:
            prompt = prompts.prompt(proposal, known, schemas.documents_using(proposal))
            try:
                reply = self.chat.ask(prompt, prompts.SynonymReply)
            except BudgetSpent as limit:
                spent.append(limit)
                return proposal
            except BadReply as problem:
                failures.append(Failure(f"the proposed type {proposal.name}", str(problem)))
                return proposal
            proposal = replace(proposal, one_at_a_time=reply.one_at_a_time and proposal.kind != "entity")
            if synonym := Schema("known", tuple(known)).find(proposal.kind, reply.same_as or ""):
                is_reversed = reply.is_reversed and proposal.kind == "relation"
                return replace(proposal, standing="folded", folded_into=synonym.name, is_reversed=is_reversed)
            return replace(proposal, standing="accepted")

        decide_proposals(schemas, judge)
        if spent:
            raise spent[0]
        return failures

    def relations_for(self, wanted: Sequence[str], schema: Schema) -> list[SchemaType]:
        """A relation for each, and then the entity types at their ends. Those of `schema` are reused."""
        relations, ends = [], []
        for new in self.chat.ask(prompts.relations_prompt(wanted, schema), prompts.RelationsReply).relations:
            subject, object = (
                schema.find("entity", end)
                or SchemaType("entity", type_name("entity", end)[:40], learned=True)
                for end in (new.subject, new.object)
            )
            name, description = type_name("relation", new.name)[:40], " ".join(new.description.split())[:160]
            if name and subject.name and object.name:
                made = SchemaType(
                    "relation", name, description, (), (subject.name,), (object.name,), new.one_at_a_time
                )
                known = schema.find("relation", name)
                relations.append(
                    known
                    if known and not known.learned
                    else replace(made, name=(known or made).name, learned=True)
                )
                ends += [subject, object]
        return list({(t.kind, t.name): t for t in (*relations[: len(wanted)], *ends)}.values())

    def columns_for(self, wanted: Sequence[Column], stored: Sequence[Column], about: str) -> list[Column]:
        """A typed column for each, with the key of a stored one that asks the same."""
        asker = Batched(
            self.chat,
            partial(columns.prompt, stored, about),
            columns.ColumnsReply,
            columns.NewColumn,
            columns.parts,
        )
        replies = dict(
            pair
            for at in range(0, len(wanted), COLUMNS_PER_CALL)
            for pair in asker.ask(wanted[at : at + COLUMNS_PER_CALL])
        )
        return [_column(column, replies[column], stored) for column in wanted]


def _column(wanted: Column, reply: columns.NewColumn | BadReply, stored: Sequence[Column]) -> Column:
    """What a user wrote stands: the name, the question and the type."""
    if isinstance(reply, BadReply):
        raise reply
    same = next(
        (column for column in stored if column.name.casefold() == (reply.same_as or "").casefold()), None
    )
    hints = same or reply
    words = tuple(" ".join(word.split())[:80] for word in hints.words[:MOST_WORDS])
    hinted = replace(wanted, words=words, is_in_opening=same.is_in_opening if same else reply.opening)
    if wanted.type:
        return hinted
    if same:
        return replace(same, name=wanted.name, question=wanted.question) if wanted.name else same
    choices = tuple(dict.fromkeys(filter(None, (" ".join(choice.split()) for choice in reply.choices))))
    return replace(
        hinted,
        name=wanted.name or "_".join(name_words(reply.name or wanted.question))[:40].strip("_") or "column",
        question=wanted.question if wanted.name else " ".join(reply.question.split()) or wanted.question,
        type="text" if reply.type == "choice" and not choices[1:] else reply.type,
        unit=" ".join((reply.unit or "").split()) if reply.type == "number" else "",
        choices=choices if reply.type == "choice" and choices[1:] else (),
    )


def expand_schema(expander: SchemaExpander, context: IndexContext, state: "IndexState") -> "IndexUpdate":
    """The node."""
    return context.within_budget(state, lambda: expander.expand(context.ledger.schemas))


def decide_proposals(schemas: Schemas, judge: _Judge) -> None:
    """Folds spelling variants by rule, and leaves each other well-supported proposal to `judge`."""
    seed, growth = schemas.seed(), schemas.growth()
    proposals = [_still_standing(proposal, growth) for proposal in schemas.proposals()]
    known = [
        *(seed.types if seed else ()),
        *schemas.asked(),
        *(_as_type(p) for p in proposals if p.standing == "accepted"),
    ]
    decided = []
    # The best supported go first, so that of two synonyms the commoner one names the type.
    for proposal in sorted(
        proposals, key=lambda p: (not _is_supported(p, growth), -p.support, p.kind, p.name)
    ):
        same_kind = [type for type in known if type.kind == proposal.kind]
        if proposal.standing == "folded" and proposal.folded_into not in {type.name for type in same_kind}:
            proposal = replace(proposal, standing="proposed", folded_into=None, is_reversed=False)
        if proposal.standing == "proposed":
            proposal = _decide(proposal, same_kind, growth, judge)
            known += [_as_type(proposal)] if proposal.standing == "accepted" else []
        decided.append(proposal)
    schemas.decide(_from_the_single_side(decided))


def _from_the_single_side(decided: list[Proposal]) -> list[Proposal]:
    """Of two learned relations that run opposite ways, the one with one object at a time names both."""
    named = {
        p.name for p in decided if p.kind == "relation" and p.standing == "accepted" and not p.one_at_a_time
    }
    better = {
        p.folded_into: p
        for p in reversed(decided)
        if p.is_reversed and p.one_at_a_time and p.folded_into in named
    }

    def turned(p: Proposal) -> Proposal:
        if p.kind != "relation" or (new := better.get(p.folded_into or p.name)) is None:
            return p
        if p is new:
            return replace(p, standing="accepted", folded_into=None, is_reversed=False)
        return replace(p, standing="folded", folded_into=new.name, is_reversed=not p.is_reversed)

    return list(map(turned, decided))


def _decide(proposal: Proposal, known: Sequence[SchemaType], growth: Growth, judge: _Judge) -> Proposal:
    root = _root(proposal.name)
    if variant := next((t for t in known if root in map(_root, (t.name, *t.synonyms))), None):
        return replace(proposal, standing="folded", folded_into=variant.name)
    if growth.new_types == "frozen" or not _is_supported(proposal, growth):
        return proposal
    judged = judge(proposal, known)
    must_ask = judged.standing == "accepted" and growth.new_types == "ask"
    return replace(judged, standing="awaiting") if must_ask else judged


def _still_standing(proposal: Proposal, growth: Growth) -> Proposal:
    """Reopens a decision once the documents that supported it are removed."""
    if proposal.by_user or (growth.new_types == "frozen" and proposal.standing != "awaiting"):
        return proposal
    asked_no_more = proposal.standing == "awaiting" and growth.new_types != "ask"
    if asked_no_more or not _is_supported(proposal, growth):
        return replace(proposal, standing="proposed", folded_into=None, is_reversed=False)
    return proposal


def _is_supported(proposal: Proposal, growth: Growth) -> bool:
    return proposal.confidence >= growth.type_confidence and proposal.support >= growth.type_support


def _as_type(proposal: Proposal) -> SchemaType:
    return SchemaType(proposal.kind, proposal.name, proposal.description, learned=True)


def _root(name: str) -> str:
    # No stemmer: it would make "producer" and "produced" one name, which reverses a relation.
    words = type_name("relation", name).split("_")
    if len(words) > 2 and words[0] in ("is", "was", "are", "were"):
        words = words[1:]
    return " ".join(re.sub(r"(?<=...)(?:ies|ied|y|es|ed|e|(?<!s)s)$", "", word) for word in words)
