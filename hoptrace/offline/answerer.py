"""The answerer with no chat model. It writes nothing of its own: it quotes sentences, or lists rows."""

from dataclasses import dataclass

from hoptrace.domain.answers import Draft
from hoptrace.domain.plans import Briefing
from hoptrace.offline.overview import survey
from hoptrace.offline.row_answer import draft_from_rows
from hoptrace.offline.text_answer import Quoter
from hoptrace.tools.evidence.evidence import Evidence


@dataclass(frozen=True)
class LocalAnswerer:
    quoter: Quoter

    def answer(self, briefing: Briefing, evidence: Evidence) -> Draft:
        last = min(evidence.findings, key=lambda finding: (-finding.round, finding.move.number))
        if last.move.route == "community":
            surveyed = survey(last, evidence, self.quoter.ranker)
            if not surveyed.missing or last.chain is None:
                return surveyed
        from_rows = draft_from_rows(evidence)
        if not any(finding.passage_ids for finding in evidence.findings):
            return from_rows
        quoted = self.quoter.draft(briefing.question, evidence)
        if from_rows.missing or (quoted.short and not quoted.missing and not _extends(from_rows, quoted)):
            return quoted
        return from_rows


def _extends(from_rows: Draft, quoted: Draft) -> bool:
    """The reader picks one span, and a query finds them all."""
    return from_rows.short is not None and str(quoted.short) in from_rows.short.split("; ")
