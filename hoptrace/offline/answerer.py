"""The answerer with no chat model. It writes nothing of its own: it quotes sentences, or lists rows."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.domain.answer_text import NEEDS_A_MODEL, UNMARKED
from hoptrace.domain.documents import Span
from hoptrace.domain.drafts import Claim, Draft
from hoptrace.offline.confidence import fitted, highest
from hoptrace.offline.coreference import unresolved_pronoun
from hoptrace.offline.grammar import is_small_talk
from hoptrace.offline.intent import Intent
from hoptrace.offline.lookup import Found
from hoptrace.offline.overview import overview
from hoptrace.offline.places import quoted_place
from hoptrace.offline.quantities import chosen_option
from hoptrace.offline.replies import replies_to
from hoptrace.offline.row_answer import draft_from_rows
from hoptrace.offline.sentence_ranker import Quote, SentenceRanker, full_text, with_antecedent
from hoptrace.offline.short_answer import (
    Candidate,
    ShortAnswers,
    agree,
    chain_of,
    holds_name,
    numbers_in,
)
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import size, terms
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.search.search import Bounds

QUOTED, SHOWN = 900, 2200  # characters of quotes, and of those with the related ones
CLOSE = 1.2  # log odds below the best quote, within which another is quoted too
NOT_FOUND = "No passage that was found seems to answer it."
PARTIAL = "More passages may match than are quoted, so this is not a complete list."
DISAGREE = "These sources disagree, or a later one may change an earlier one."


@dataclass(frozen=True)
class LocalAnswerer:
    ledger: Ledger
    ranker: SentenceRanker
    short_answers: ShortAnswers | None

    def room(self, briefing: Briefing) -> int:
        return sys.maxsize

    def answer(self, briefing: Briefing) -> Draft:
        question, evidence, answers = briefing.question, briefing.evidence, briefing.step_answers
        asked = [finding for finding in evidence.findings if finding.round == 1]
        if is_small_talk(question):
            return Draft(is_greeting=True)
        if (pronoun := unresolved_pronoun(question)) and not self.ranker.search.lexicon.anchor_keys(question):
            return Draft(missing=f"Who or what is meant by “{pronoun}”?")
        if not (made := [finding for finding in asked if finding.was_made]):
            return Draft(missing=NOT_FOUND)
        *steps, whole = made  # where there are steps, the last move is a search for the whole question
        if {"pages", "documents"} & whole.move.arguments.keys() and not whole.observation.ranked:
            return _with_doubt(quoted_place(whole.observation, evidence))
        if whole.observation.summaries and not (whole.move.text and whole.observation.ranked):
            return overview(whole.observation, evidence, self.ledger)
        intent, sources = (
            Intent.of(question),
            [s for f in evidence.findings if f.round for s in evidence.sources_of(f)],
        )
        draft = from_rows = (
            draft_from_rows(steps or [whole], answers) if made == asked else Draft(missing=NOT_FOUND)
        )
        if whole.observation.ranked:
            found = [Found.of(finding, evidence, answers.get(finding.number)) for finding in made]
            if briefing.is_step:  # its doubt is weighed at the end, with the others'
                draft = self._read(found[-1], evidence, self._quotes(found[-1]), is_step=True)
            else:
                draft = _with_replies(self._from_text(intent, found, evidence, sources), evidence)
            # The reader picks one span, and a query finds them all.
            agrees = not draft.short or draft.short in (from_rows.short or "").split("; ")
            if agrees and not from_rows.missing and DISAGREE not in draft.notes:
                draft = from_rows
            elif not briefing.is_step:
                draft = _with_doubt(self._about_what_was_named(draft, intent, evidence))
        is_hard = intent.wanted in ("count", "yes or no") or intent.options or not sources
        if (
            is_hard
            and not draft.short
            and not any(str(NEEDS_A_MODEL) in turn.answer for turn in briefing.history)
        ):
            return (
                replace(draft, notes=(*draft.notes, str(NEEDS_A_MODEL)))
                if draft.missing or draft.quoted
                else draft
            )
        return draft

    def _from_text(
        self, question: Intent, findings: Sequence[Found], evidence: Evidence, sources: Sequence[Source]
    ) -> Draft:
        *steps, whole = findings
        if steps and self.is_sure(stepwise := self._stepwise(question, steps, evidence)):
            return stepwise
        quotes = self._quotes(whole)
        # A step that was answered shows that the split was sound, so its last link is what is in doubt.
        read = (
            Draft()
            if any(step.draft and step.draft.short for step in steps)
            else self._read(whole, evidence, quotes)
        )
        if self.is_sure(read) and not read.notes:
            return replace(read, related=_within(SHOWN - QUOTED, quotes, besides=read))
        return self._quoted(whole, evidence, sources, quotes, read if self.is_sure(read) else Draft())

    def _about_what_was_named(self, draft: Draft, question: Intent, evidence: Evidence) -> Draft:
        """Quotes from documents that never name a thing in the question are about another."""
        spans = tuple(span for claim in draft.claims for span in claim.spans)
        if draft.missing or not (ids := {span.document_id for span in spans}):
            return draft
        search, within = self.ranker.search, Bounds(documents=tuple(ids))
        quoted = " ".join(full_text(source) for span in spans if (source := evidence.source_of(span)))
        for name in question.names:
            if not (holds_name(quoted, name) or search.has_all_words(name, within)):
                missing = f"The documents that come closest never mention {name}."
                return replace(
                    draft,
                    short=None,
                    marked=None,
                    missing=missing,
                    notes=(),
                    related=(*spans, *draft.related),
                )
        return draft

    def is_sure(self, draft: Draft) -> bool:
        return bool(draft.short) and fitted().short.chance(draft.signals) >= fitted().least_for_short

    def _quotes(self, finding: Found) -> list[Quote]:
        return self.ranker.rank(finding.focus, finding.sources)

    def _read(
        self, finding: Found, evidence: Evidence, quotes: Sequence[Quote], is_step: bool = False
    ) -> Draft:
        """The best short answer, however unsure."""
        intent = finding.intent
        is_readable = intent.wanted not in ("yes or no", "explanation") and not intent.compares
        if not (self.short_answers and quotes and is_readable):
            return Draft(missing=NOT_FOUND)
        found = self.short_answers.candidates(finding, quotes)
        if not found or not self.short_answers.is_of_kind(found[0], intent.wanted):
            return Draft(missing=NOT_FOUND)
        best, *others = found
        leading = [
            next((q.span for q in quotes if q.source is source), None)
            for source in best.group
            if source is not best.source and not (is_step and best.source is quotes[0].source)
        ]
        spans = [*filter(None, leading), with_antecedent(best.sentence, best.source)]
        against = list(_against(best, others, quotes))
        return Draft(
            _claims([*spans, *against], evidence),
            best.text,
            quoted=True,
            marked=best.span,
            notes=(DISAGREE,) if against else (),
            signals=best.signals | {"steps": 0.0},
        )

    def _stepwise(self, question: Intent, steps: Sequence[Found], evidence: Evidence) -> Draft:
        """As sure as the weakest of its steps."""
        drafts = [
            step.draft or self._read(step, evidence, self._quotes(step), is_step=True) for step in steps
        ]
        is_cut_short = any(step.draft for step in steps[-1:])  # its last move was never made
        if is_cut_short or not all(draft.short and not draft.notes for draft in drafts):
            return Draft(missing=NOT_FOUND)
        short, options = drafts[-1].short, question.options
        if options and question.compares:
            # A text seldom states the count that is asked for, and the reader then takes another number.
            is_counted = options.asked.startswith("How many")
            short = None if is_counted else chosen_option(options, [draft.short or "" for draft in drafts])
        claims = dict.fromkeys(Claim(c.text, tuple(c.spans)) for draft in drafts for c in draft.claims)
        weakest = min((draft.signals for draft in drafts), key=fitted().short.odds)
        marked = _place_of(short, list(claims)) if short != drafts[-1].short else drafts[-1].marked
        return Draft(tuple(claims), short, quoted=True, marked=marked, signals=weakest | {"steps": 1.0})

    def _quoted(
        self,
        finding: Found,
        evidence: Evidence,
        sources: Sequence[Source],
        quotes: Sequence[Quote],
        disputed: Draft,
    ) -> Draft:
        intent, everything = finding.intent, " ".join(map(full_text, sources))
        absent = [name for name in intent.names if not holds_name(everything, name)]
        best = highest([quote.signals for quote in quotes]) if quotes else None
        is_about_another = best and absent and len(absent) == len(intent.names) and best["reranker"] < 0
        if not best or not terms(intent.text) or is_about_another or not fitted().has_found(best):
            missing = f"No passage that was found mentions {absent[0]}." if absent else NOT_FOUND
            return Draft(
                _claims(_within(QUOTED, quotes[:2]), evidence),
                None,
                missing,
                quoted=True,
                related=_within(SHOWN, quotes),
            )
        first = quotes[0]
        close = [
            q
            for q in quotes
            if q.score >= first.score - CLOSE and q.signals["named_file"] == first.signals["named_file"]
        ]
        if intent.wanted == "count" and sum(self.ledger.tables.has_row_at(q.span) for q in close) > 3:
            return Draft(missing="Quotes cannot count the rows of a table.", related=_within(SHOWN, quotes))
        # Each thing that is named, and each link of a chain, gets its quote.
        texts = [(quote, full_text(quote.source)) for quote in quotes]
        names = intent.names[:3] if intent.options else ()
        own = [next((quote for quote, text in texts if holds_name(text, name)), first) for name in names]
        for source in chain_of(finding):
            own += [quote for quote in quotes if quote.source is source][:1]
        spans = _within(QUOTED, [first, *own, *close])
        draft = Draft(disputed.claims or _claims(spans, evidence), quoted=True)
        is_partial = not disputed.claims and len(spans) > 2 and (len(close) > len(spans) or close == quotes)
        dated = f"{everything} {' '.join(source.date or '' for source in sources)}"
        unmet = [number for number in numbers_in(intent.text) if number not in dated]
        lacking = (f"No passage that was found mentions {unmet[0]}.",) if unmet else ()
        return replace(
            draft,
            notes=(disputed.notes or ((PARTIAL,) if is_partial else ())) + lacking,
            related=_within(SHOWN - QUOTED, quotes, besides=draft),
        )


def _with_replies(draft: Draft, evidence: Evidence) -> Draft:
    spans = [span for claim in draft.claims for span in claim.spans]
    if draft.missing or not (replies := list(replies_to(spans, evidence))):
        return draft
    others = [
        s
        for s in spans
        if not any(r.document_id == s.document_id and r.start < s.end and s.start < r.end for r in replies)
    ]
    notes = tuple(dict.fromkeys((DISAGREE, *draft.notes)))
    return replace(draft, claims=_claims([*replies, *others], evidence), short=None, marked=None, notes=notes)


def _with_doubt(draft: Draft) -> Draft:
    return draft if draft.marked or draft.missing else replace(draft, notes=(UNMARKED, *draft.notes))


def _place_of(words: str | None, claims: Sequence[Claim]) -> Span | None:
    for claim in claims:
        if words and (at := claim.text.find(words)) >= 0:
            return replace(
                claim.spans[0], start=claim.spans[0].start + at, end=claim.spans[0].start + at + len(words)
            )
    return None


def _against(best: Candidate, others: Sequence[Candidate], quotes: Sequence[Quote]) -> Iterator[Span]:
    """Another document's answer that is as good, and any later document's quote that is nearly so."""
    if quotes[0].signals["named_file"]:
        return
    for other in others:
        is_as_good = (
            other.signals["margin"] > max(0, best.signals["margin"] - 3)
            and other.signals["quote"] > best.signals["quote"] - 0.5
        )
        if (
            is_as_good
            and other.sentence.document_id != best.sentence.document_id
            and not agree(other.text, best.text)
        ):
            yield other.sentence
    for quote in quotes[:3]:
        is_later = (quote.source.date or "") > (best.source.date or "") and quote.source not in best.group
        if is_later and quote.score > best.signals["quote"] - 2 * CLOSE:
            yield quote.span


def _within(room: int, quotes: Sequence[Quote], besides: Draft | None = None) -> tuple[Span, ...]:
    """The first, and those after it that fit."""
    taken = [span for claim in (besides.claims if besides else ()) for span in claim.spans]
    spans: list[Span] = []
    for quote in quotes:
        span = with_antecedent(quote.span, quote.source)
        if any(
            s.document_id == span.document_id and s.start < span.end and span.start < s.end
            for s in (*taken, *spans)
        ):
            continue
        if (length := size(quote.source.text_of(span))) <= room or not spans:
            spans.append(span)
            room -= length
    return tuple(spans)


def _claims(spans: Sequence[Span], evidence: Evidence) -> tuple[Claim, ...]:
    found = ((span, evidence.source_of(span)) for span in dict.fromkeys(spans))
    return tuple(Claim(source.text_of(span), (span,)) for span, source in found if source)
