"""The answerer: writes claims, each tied to its evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from hoptrace.domain.answers import Claim, Draft, Mode, Result
from hoptrace.domain.plans import Turn
from hoptrace.models.chat import Chat
from hoptrace.offline.overview import survey
from hoptrace.offline.row_answer import draft_from_rows
from hoptrace.offline.text_answer import Quoter
from hoptrace.prompts import answerer as prompts
from hoptrace.tools.evidence.gather import Evidence


class Answerer(Protocol):
    def answer(self, question: str, evidence: Evidence, history: Sequence[Turn], mode: Mode) -> Draft: ...


@dataclass(frozen=True)
class LocalAnswerer:
    """Writes nothing of its own: it quotes sentences, or lists rows."""

    quoter: Quoter

    def answer(self, question: str, evidence: Evidence, history: Sequence[Turn], mode: Mode) -> Draft:
        last = min(evidence.findings, key=lambda finding: (-finding.round, finding.part.number))
        if last.compared and not last.compared[1:] and (read := self.quoter.in_one_report(last, evidence)):
            return read
        if last.part.route != "community" and not last.compared:
            return self._closely(question, evidence)
        surveyed = survey(last, evidence, self.quoter.reading)
        if not surveyed.missing or last.chain is None:
            return surveyed
        closely = self._closely(question, evidence)
        # A report seldom repeats its own subject and period, so their absence is not what is missing.
        return replace(closely, missing=surveyed.missing) if closely.missing and last.compared else closely

    def _closely(self, question: str, evidence: Evidence) -> Draft:
        from_rows = draft_from_rows(question, evidence)
        if not any(finding.passage_ids for finding in evidence.findings):
            return from_rows
        quoted = self.quoter.draft(question, evidence)
        if from_rows.missing or (quoted.short and not quoted.missing and not _extends(from_rows, quoted)):
            return quoted
        return from_rows


def _extends(from_rows: Draft, quoted: Draft) -> bool:
    """The reader picks one span, and a query finds them all."""
    return from_rows.short is not None and str(quoted.short) in from_rows.short.split("; ")


@dataclass(frozen=True)
class ChatAnswerer:
    chat: Chat
    tries: int = 3

    def answer(self, question: str, evidence: Evidence, history: Sequence[Turn], mode: Mode) -> Draft:
        if mode == "reject" and not (evidence.sources or evidence.results):
            return Draft(missing="Nothing that was found bears on it.")
        prompt = prompts.answer(question, evidence.describe(), history, mode)
        reply = self.chat.ask(prompt, prompts.Written, self.tries)
        claims = tuple(
            _claim(written, evidence) for written in reply.claims if written and written.text.strip()
        )
        short = _short(str(reply.short).strip(), evidence) if reply.short is not None else None
        return Draft(claims, short or None, reply.missing or None, reply.follow_up or None)


def _claim(written: prompts.Statement, evidence: Evidence) -> Claim:
    """An id that does not exist supports nothing."""
    found = [evidence.resolve(reference) for reference in written.evidence]
    return Claim(
        re.sub(r"\s*[\[(](?:[PQ]\d+(?:\.\w+)?[,; ]*)+[\])]", "", written.text).strip(),
        tuple(span for item in found if isinstance(item, list) for span in item),
        tuple(item for item in found if isinstance(item, int)),
        "disputed" if written.disputed else "supported",
    )


def _short(short: str, evidence: Evidence) -> str | None:
    if (column := re.fullmatch(r"(Q\d+)\.(.+)", short)) is None:
        return short
    if not isinstance(at := evidence.resolve(column[1]), int):
        return None
    return "; ".join(Result(evidence.results[at].hops, answer_column=column[2]).values())
