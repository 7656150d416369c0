"""The answerer: writes claims, each tied to its evidence, or asks for more moves."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer
from pydantic_core import from_json

from hoptrace.agents.node import Update
from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.agents.retrieval.moves import describe_tools, moves_in, with_moves
from hoptrace.domain.documents import Span
from hoptrace.domain.drafts import CitedPart, CitedRows, Claim, ClaimKind, Draft
from hoptrace.domain.reports import DRAFT, Progress
from hoptrace.models.chat import Chat
from hoptrace.models.tokens import cautious_tokens, clipped
from hoptrace.prompts import answerer as prompts
from hoptrace.prompts.prompt import Prompt, describe_turns, listed
from hoptrace.tools.evidence.figures import expressions_in, filled
from hoptrace.tools.evidence.selection import is_cut, not_shown, select
from hoptrace.tools.evidence.view import View

NOTHING_FOUND = "Nothing that was found bears on it."
NO_ROOM = "Some of what was found did not fit the model's context, and was not read."
GAPS = 16  # tokens between a prompt's sections
_ID = re.compile(r"[PQ]\d+(?:\.\w+)?")
_IDS = re.compile(r"\s*[\[(]((?:[PQ]\d+(?:\.\w+)?[,; ]*)+)[\])]")


class Answerer(Protocol):
    def answer(self, briefing: Briefing) -> Draft: ...

    def room(self, briefing: Briefing) -> int:
        """About how many tokens of new evidence it can be shown."""


@dataclass(frozen=True)
class ChatAnswerer:
    chat: Chat
    tries: int = 3

    def room(self, briefing: Briefing) -> int:
        return self.chat.room(_prompt(briefing, 0)[0], _reply_model(briefing)) * 7 // 8

    def answer(self, briefing: Briefing) -> Draft:
        evidence = briefing.evidence
        has_evidence = evidence.results or any(map(evidence.sources_of, evidence.findings))
        if briefing.mode == "reject" and not (has_evidence or briefing.passes_left):
            return Draft(missing=NOTHING_FOUND)
        view = View(evidence, 0)

        def prompt(room: int) -> Prompt:
            nonlocal view
            made, view = _prompt(briefing, room)
            return made

        on_text = None if briefing.is_step else _draft_streamer()
        reply = self.chat.ask_within(prompt, _reply_model(briefing), self.tries, on_text)
        claims = tuple(_claim(c, view) for c in reply.claims if c and (c.text.strip() or c.kind == "rows"))
        missing = (
            None
            if reply.status == "answered" or not (reply.status or reply.missing)
            else reply.missing or NOTHING_FOUND
        )
        if malformed := reply.claims.count(None):
            missing = (
                missing or f"{malformed} of the answer's statements could not be read, and are left out."
            )
        was_cut = any(
            is_cut(finding, view) for finding in evidence.findings if finding.round == briefing.round
        )
        short = filled(reply.short or "", _quotes((span for claim in claims for span in claim.spans), view))
        if claims and (own := set(expressions_in(reply.short or ""))):  # they are checked with the conclusion
            at = next((at for at, claim in enumerate(claims) if claim.kind != "layout"), 0)
            more = sorted(own.difference(*(claim.calculations for claim in claims)))
            claims = (
                *claims[:at],
                replace(claims[at], calculations=(*claims[at].calculations, *more)),
                *claims[at + 1 :],
            )
        return Draft(
            claims,
            _short(short.strip(), view) or None,
            missing,
            is_missing_written=bool(missing) and missing == reply.missing,
            is_greeting=reply.greeting,
            is_partial=reply.status == "partial"
            or bool(malformed and reply.claims[0] and reply.status != "not found"),
            moves=moves_in(reply, briefing.tools_offered),
            question=(reply.question or "").strip() or None if briefing.history else None,
            notes=(NO_ROOM,) if was_cut else (),
            shown=view.in_full(),
        )


def _reply_model(briefing: Briefing) -> type[prompts.AnswerReply]:
    return with_moves(
        prompts.FollowUpReply if briefing.history else prompts.AnswerReply, briefing.tools_offered
    )


def _prompt(briefing: Briefing, room: int) -> tuple[Prompt, View]:
    """Each part but the evidence takes at most its share of the room, and the evidence takes the rest."""
    last_answer = listed("Its answer, with its evidence", briefing.lines_of(briefing.last_answer))
    claims = [claim for claim in briefing.standing if claim.kind != "layout"]
    about = [
        clipped(briefing.library.describe(briefing.round > 1), room // 10),
        clipped(briefing.hints, room // 6),
    ]
    workspace = "\n".join(filter(None, about)) if briefing.tools_offered else ""
    memory = [
        clipped(listed("Your claims so far", briefing.lines_of(claims)), room // 10),
        clipped(listed("Claims that failed, to be corrected or left out", briefing.fallen), room // 10),
    ]
    turns = describe_turns(briefing.history, last_answer)
    if cautious_tokens(turns) > room // 4:  # the last turn matters most
        turns = clipped(describe_turns(briefing.history[-1:], last_answer), room // 4)
    has_rows = any(
        r.answer_type and (r.rows[1:] or not r.heading) for r in briefing.evidence.results.values()
    )
    rows = prompts.ROWS if has_rows else ""
    left = room - GAPS - sum(map(cautious_tokens, [workspace, *memory, turns]))
    for_moves = min(cautious_tokens(_done(briefing, View(briefing.evidence, 0))), left // 3)
    view = select(briefing.evidence, briefing.kept, briefing.round, left - for_moves)
    done = clipped(_done(briefing, view), for_moves + view.left)
    passes = (
        f"Passes left: {briefing.passes_left or '0, so no move can be made'}"
        if briefing.tools_offered
        else ""
    )
    sections = [workspace, f"Evidence:\n{str(view) or '(none)'}", rows, done, *memory, turns, passes]
    tools = describe_tools(briefing.tools_offered) if briefing.tools_offered else ""
    return prompts.prompt(
        briefing.dated_question, sections, tools, briefing.mode, briefing.instructions, bool(briefing.history)
    ), view


def _done(briefing: Briefing, view: View) -> str:
    """Each move with all that was cut, refused or skipped. The latest come first, in case this is cut too."""
    lines = []
    for finding in sorted(briefing.evidence.findings, key=lambda finding: -finding.round):
        remarks = [*not_shown(finding, view, briefing.round), *map(str, finding.observation.left_out)]
        if finding.round:
            lines.append(f"{clipped(str(finding.move), 200)}{': ' if remarks else ''}{' '.join(remarks)}")
    return listed("Done so far, the latest first", lines)


def _draft_streamer() -> Callable[[str], None]:
    """Each event holds the whole draft so far, so that a retry or a later pass takes the last one back."""
    write, shown = get_stream_writer(), ""

    def on_text(reply: str) -> None:
        nonlocal shown
        try:
            claims = from_json(reply[reply.index("{") :], allow_partial="trailing-strings")["claims"]
            text = filled("\n".join(_IDS.sub("", claim.get("text", "")) for claim in claims))
        except (ValueError, KeyError, TypeError, AttributeError):
            return  # no claim yet; a reply that stays so is reported when it is whole
        if text != shown:
            write(Progress(DRAFT, detail=(shown := text)))

    return on_text


def _claim(written: prompts.Statement, view: View) -> Claim:
    """An id that was not shown supports nothing."""
    ids, text = list(written.evidence), ""
    parts: list[CitedPart] = []

    def is_ours(found: re.Match[str]) -> bool:  # "(Q3)" may be a quarter
        own = _ID.findall(found[1])
        is_listed = "P" in found[1] and set(own) <= set(ids)
        return is_listed or ("[" in found[0] and all(map(view.resolve, own)))

    marks = list(filter(is_ours, _IDS.finditer(written.text)))
    if written.kind != "rows" or not ids:  # an id in a lead-in's words is not among the rows to list
        ids += [id for found in marks for id in _ID.findall(found[1])]
    spans, results = _resolved(ids, view)
    quotes, start = _quotes(spans, view), 0
    for found in marks:
        text, start = text + filled(written.text[start : found.start()], quotes), found.end()
        parts.append(CitedPart(len(text.lstrip()), *_resolved(_ID.findall(found[1]), view)))
    text = (text + filled(written.text[start:], quotes)).strip()
    if written.kind == "rows" and not all(
        map(view.resolve, ids)
    ):  # a list with a row missing would pass for whole
        spans, results = (), ()
    calculations = expressions_in(written.text)
    kind: ClaimKind = "inferred" if written.kind == "calculated" else written.kind
    return Claim(
        text,
        spans,
        results,
        "disputed" if written.disputed else "supported",
        kind="calculated" if calculations and kind != "rows" else kind,
        calculations=calculations,
        columns=tuple(written.columns),
        parts=tuple(parts),
    )


def _resolved(ids: Sequence[str], view: View) -> tuple[tuple[Span, ...], tuple[CitedRows, ...]]:
    found = [view.resolve(reference) for reference in ids]
    spans = dict.fromkeys(span for item in found if isinstance(item, list) for span in item)
    return tuple(spans), tuple(dict.fromkeys(item for item in found if isinstance(item, CitedRows)))


def _quotes(spans: Iterable[Span], view: View) -> str:
    return " ".join(source.text_of(span) for span in spans if (source := view.evidence.source_of(span)))


def _short(short: str, view: View) -> str | None:
    if (column := re.fullmatch(r"(Q\d+)\.([^\W\d]\w*)", short)) is None:
        return short
    cited = view.resolve(column[1])
    return (
        "; ".join(view.evidence.results[cited.result].values(column[2]))
        if isinstance(cited, CitedRows)
        else None
    )


def answer(answerer: Answerer, briefing: Briefing) -> Update:
    get_stream_writer()(Progress("answerer"))
    draft = answerer.answer(briefing)
    return {"draft": draft, "question": draft.question or briefing.question}
