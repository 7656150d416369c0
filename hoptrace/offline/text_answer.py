"""An answer made of quoted sentences, with a short answer where the reader is sure of one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hoptrace.domain.answers import Claim, Draft, Finding
from hoptrace.domain.plans import Move, TwoOptions
from hoptrace.offline.choice import Chooser
from hoptrace.offline.quantities import chosen_option
from hoptrace.offline.quotes import Quotes, claims_of
from hoptrace.offline.sentence_ranker import (
    Picked,
    SentenceRanker,
    absent_names,
    full_text,
    holds_name,
    sources_of,
)
from hoptrace.text.words import terms
from hoptrace.tools.evidence.evidence import Evidence, Source

SURE = 2.0  # the reader's log odds from which a span is shown as the answer
DENIED = -6.0  # and those below which it has read a passage, and is sure that no answer is there
# Shares of the question, by the rarity of its terms, that the passages behind an answer must hold.
COVERED, WELL_COVERED = 0.6, 0.8
LONG_QUESTION = 5  # terms, each name counting as one
READ_FIRST = 3  # passages, in the order of the search
NOT_STATED = "No passage that was found states the answer."


@dataclass(frozen=True)
class Quoter:
    ranker: SentenceRanker
    breadth: int  # how many passages are read for each sub-question

    def draft(self, question: Move, evidence: Evidence) -> Draft:
        whole, *parts = sorted(
            (finding for finding in evidence.findings if finding.round == evidence.findings[-1].round),
            key=lambda finding: finding.move.number,
        )
        if not parts:
            return self._simple(whole, evidence)
        stepwise = self._stepwise(question, parts, evidence)
        # A step that was answered shows that the split was sound, and that a later link is missing.
        if stepwise.short or (
            any(move.draft and move.draft.short for move in parts) and not _is_long(question)
        ):
            return stepwise
        direct = self._simple(whole, evidence)
        return direct if direct.short and not direct.missing else stepwise

    def _stepwise(self, question: Move, parts: Sequence[Finding], evidence: Evidence) -> Draft:
        drafts = [finding.draft or self._simple(finding, evidence) for finding in parts]
        claims = tuple(
            dict.fromkeys(Claim(c.text, tuple(c.spans)) for d in drafts for c in d.claims if c.spans)
        )
        comparison = _comparison(question)
        for finding, draft in zip(parts, drafts, strict=True):
            if draft.missing or (not draft.short and (finding.draft or comparison)):
                return Draft(
                    claims, None, f"Nothing that was found answers: {finding.move.text}", quoted=True
                )
        if comparison:
            return Draft(claims, chosen_option(comparison, [d.short or "" for d in drafts[-2:]]), quoted=True)
        return Draft(claims, drafts[-1].short, quoted=True)

    def _simple(self, finding: Finding, evidence: Evidence) -> Draft:
        move, quotes = finding.move, Quotes(self.ranker, evidence)
        question, intent, options = move.text, move.intent, move.intent.options
        ranked, chain = sources_of(finding, evidence)
        further = self.ranker.closest(question, ranked[READ_FIRST:]) if self.breadth > READ_FIRST else []
        ranked = [*ranked[:READ_FIRST], *further][: self.breadth]
        if absent := absent_names(intent, [*chain, *ranked]):
            return Draft(missing=f"No passage that was found mentions {absent[0]}.", quoted=True)
        alone = [[source] for source in ranked if not absent_names(intent, [source])]
        linked = [chain] if _is_linked(finding) and not absent_names(intent, chain) else []
        wanted = intent.wanted
        chooser = Chooser(self.ranker, evidence, [*chain, *ranked])
        if options and options.kind == "both" and (draft := chooser.both(options)):
            return draft
        if options and options.kind == "either" and (draft := chooser.either(options)):
            return draft
        if wanted == "yes or no" or options or " or " in question:
            return self._for_the_asker_to_judge(finding, ranked, chain, quotes)
        is_step = finding.move.route == "entity" and bool(intent.names)
        groups = [*alone, *linked] if is_step else [*linked, *alone]
        if intent.term and (definition := quotes.defining(intent.term, ranked)):
            return Draft(claims_of(definition, evidence), quoted=True)
        picked = None if wanted == "explanation" else self.ranker.pick(move, groups)
        if picked and self._is_sure(move, picked, is_step):
            return Draft(claims_of(quotes.leading_to(picked, finding), evidence), picked.text, quoted=True)

        best_alone = max((self.ranker.coverage(question, group) for group in alone), default=0.0)
        if (
            picked is None
            and linked
            and self.ranker.coverage(question, chain) > max(COVERED, best_alone + 0.1)
        ):
            return Draft(claims_of(quotes.along(finding, chain), evidence), quoted=True)

        # Quotes alone must hold nearly all of the question, in one passage or in one chain.
        needed = WELL_COVERED if picked else COVERED
        covering = [group for group in groups if self.ranker.coverage(question, group) >= needed]
        sources = list({source.passage.id: source for group in covering for source in group}.values())
        # Where the reader found nothing in the first few passages, a wider reading comes before quotes.
        denied = picked is not None and (
            self.breadth <= READ_FIRST or (picked.margin < DENIED and not _is_long(move))
        )
        if not denied and (spans := quotes.most_relevant(question, sources, strictly=picked is not None)):
            return Draft(claims_of(spans, evidence), quoted=True)
        nearest = claims_of([span for _, span in self.ranker.best_sentences(question, ranked, 2)], evidence)
        return Draft(nearest, None, NOT_STATED, quoted=True)

    def _is_sure(self, move: Move, picked: Picked, is_step: bool) -> bool:
        coverage = self.ranker.coverage(move.text, picked.sources)
        if picked.margin >= SURE:
            return is_step or coverage >= COVERED  # a step's passage was chosen by its name
        # The reader learned on one-hop questions, and doubts that a long one has any answer.
        is_long = _is_long(move)
        return is_long and coverage >= WELL_COVERED and picked.share >= 0.5 and picked.margin > 2 * DENIED

    def _for_the_asker_to_judge(
        self, finding: Finding, ranked: Sequence[Source], chain: Sequence[Source], quotes: Quotes
    ) -> Draft:
        """Where yes or no, or which of two, cannot be told: each thing named gets its quote."""
        question = finding.move.text
        names = finding.move.intent.names
        sources = [*chain, *ranked]
        holders = [next((s for s in sources if holds_name(full_text(s), name)), None) for name in names]
        chosen = list({s.passage.id: s for s in (*filter(None, holders), *chain[:4]) if s}.values())
        if len(chosen) < 2:
            spans = quotes.most_relevant(question, chosen or ranked, strictly=False)
        else:
            spans = [span for source in chosen for span in self.ranker.best_sentence(question, source)]
        draft = Draft(claims_of(spans, quotes.evidence), quoted=True)
        is_enough = spans and self.ranker.coverage(question, chosen or ranked[:1]) >= COVERED
        return draft if is_enough else replace(draft, missing=NOT_STATED)


def _comparison(move: Move) -> TwoOptions | None:
    options = move.intent.options
    return options if options and options.kind in ("date", "amount") else None


def _is_long(move: Move) -> bool:
    names = move.intent.names
    return len(set(terms(move.text)) - set(terms(" ".join(names)))) + len(names) >= LONG_QUESTION


def _is_linked(finding: Finding) -> bool:
    """Whether its best chain has several passages, and a name or a neighbour leads to each later one."""
    steps = finding.chain.steps if finding.chain else ()
    return (
        len(steps) > 1
        and sum(not (step.name or step.source) for step in steps) <= 1
        and any(s.name for s in steps)
    )
