"""Passages and results under the ids by which a model cites them."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from hoptrace.domain.answers import Finding, Result, Sweep
from hoptrace.domain.documents import Passage, Span
from hoptrace.tools.evidence.results import describe_result


@dataclass(frozen=True)
class Source:
    passage: Passage
    sentences: tuple[Span, ...]
    name: str = ""  # of its document
    date: str | None = None

    @property
    def about(self) -> str:
        return " ".join(self.name.split()) + (f" (dated {self.date})" if self.date else "")

    def text_of(self, span: Span) -> str:
        return self.passage.text[span.start - self.passage.start : span.end - self.passage.start]

    def holds(self, span: Span) -> bool:
        passage = self.passage
        return passage.document_id == span.document_id and passage.start <= span.start < passage.end


@dataclass(frozen=True)
class Evidence:
    findings: tuple[Finding, ...]
    sources: dict[str, Source]  # by passage id, best first
    results: tuple[Result, ...]
    shown: Sequence[str]  # ids of the passages that a model is shown, document by document
    sizes: Mapping[str, int] = field(default_factory=dict)  # of their documents, in passages

    def source_of(self, span: Span) -> Source | None:
        return next((source for source in self.sources.values() if source.holds(span)), None)

    def resolve(self, reference: str) -> list[Span] | int | None:
        """The spans that an id such as P2.1 or P2 stands for, or the place of the result Q1."""
        if (found := re.fullmatch(r"\W*([PQ])(\d{1,4})(?:\.(\w+))?\W*", reference.upper())) is None:
            return None
        at, within = int(found[2]) - 1, found[3]
        if found[1] == "Q":
            return at if 0 <= at < len(self.results) else None
        if not 0 <= at < len(self.shown):
            return None
        sentences = list(self.sources[self.shown[at]].sentences)
        if within is None:
            return sentences
        return (
            [sentences[int(within) - 1]] if within.isdecimal() and 0 < int(within) <= len(sentences) else None
        )

    def id_of(self, span: Span) -> str | None:
        for number, id in enumerate(self.shown, start=1):
            if span in (sentences := self.sources[id].sentences):
                return f"P{number}.{sentences.index(span) + 1}"
        return None

    def sweep_of(self, result: Result) -> Sweep | None:
        return next((f.sweep for f in self.findings if f.sweep and result in f.results), None)

    def describe(self, passages: Container[str] | None = None, results: Sequence[int] | None = None) -> str:
        """All of it, or only these passages and results, under the same ids."""
        places = range(len(self.results)) if results is None else results
        described = [f"Q{at + 1}: {self.describe_result(self.results[at])}" for at in places]
        return "\n\n".join(
            [*self._summaries(), *described, *self._documents(self.shown if passages is None else passages)]
        )

    def describe_result(self, result: Result) -> str:
        lines = [describe_result(result)]
        if sweep := self.sweep_of(result):
            for item in sweep.documents:
                if item.verdict != "not found" or item.note:
                    ids = " ".join(filter(None, map(self.id_of, item.spans)))
                    lines.append(" ".join(f"- {item.name}: {item.verdict}. {item.note} {ids}".split()))
        return "\n".join(lines)

    def _documents(self, wanted: Container[str]) -> Iterator[str]:
        numbered = [
            (number, self.sources[id]) for number, id in enumerate(self.shown, start=1) if id in wanted
        ]
        for id, group in groupby(numbered, key=lambda item: item[1].passage.document_id):
            own = list(group)
            is_whole = len(own) == self.sizes.get(id) and all(_is_whole(source) for _, source in own)
            extent = (
                "shown whole" if is_whole else f"parts of {len(own)} of its {self.sizes.get(id)} passages"
            )
            lines, heading = [f"## {own[0][1].about}; {extent}"], own[0][1].name
            for number, source in own:
                if source.passage.heading not in ("", heading):
                    heading = source.passage.heading
                    lines.append(f"Under: {' '.join(heading.removeprefix(f'{source.name} > ').split())}")
                lines += [
                    f"P{number}.{n} {_on_its_lines(source.text_of(s))}"
                    for n, s in enumerate(source.sentences, 1)
                ]
            yield "\n".join(lines)

    def _summaries(self) -> Iterator[str]:
        places = {id: f"P{number}" for number, id in enumerate(self.shown, start=1)}
        for summary in (summary for finding in self.findings for summary in finding.summaries):
            behind = dict.fromkeys(places[p.passage_id] for p in summary.points if p.passage_id in places)
            yield (
                f"Topic: {summary.name}. {summary.text} (This cannot be cited; its sources"
                f" can: {', '.join(behind) or 'see the rows'}.)"
            )


def _is_whole(source: Source) -> bool:
    return 10 * sum(span.end - span.start + 2 for span in source.sentences) >= 9 * len(source.passage.text)


def _on_its_lines(sentence: str) -> str:
    """Code keeps its lines, indented so that none can pass for an id."""
    return (
        sentence.replace("\n", "\n    ")
        if sentence.startswith(("```", "~~~"))
        else " ".join(sentence.split())
    )
