"""The planner with no chat call."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hoptrace.domain.plans import AnswerType, Interface, Link, Reach, Subplan
from hoptrace.offline.grammar import wanted_by
from hoptrace.offline.path_ranker import CLEAR, FILLER, SHARING, Fit, PathFit
from hoptrace.text.names import find_names
from hoptrace.tools.cypher.anchors import STRONG
from hoptrace.tools.cypher.compiler import Edge
from hoptrace.tools.cypher.similarity import Similarity, content_words, spoken
from hoptrace.tools.cypher.source import BOOKKEEPING, GraphSource

LEAST_SUPPORT = 0.2
MOST_UNEXPLAINED = 3  # words
_ANSWER_TYPES: dict[str, AnswerType] = {"count": "count", "date": "date", "yes or no": "yes or no"}
# A path cannot rank, filter or negate. An answer that ignored such a word would be wrong.
_BEYOND_A_PATH = re.compile(
    r"\b(?:\d+|most|least|top|first|last|than|before|after|between|both|not|never|without|average|and wh\w+|"
    r"(?:old|young|high|low|long|short|earli|lat|new|larg|small|few|b)est)\b"
)


@dataclass(frozen=True)
class LocalPlanner:
    """Picks the explored path whose relations are most like the question's words."""

    graph: GraphSource
    similarity: Similarity

    def plan(
        self, question: str, interface: Interface, failures: Sequence[str], as_of: str | None
    ) -> list[Subplan]:
        if failures:  # its path was seen to exist, so a failure is no matter of shape
            return []
        kind = _ANSWER_TYPES.get(wanted_by(question), "entity")
        nodes = [reach for reach in interface.reaches if reach.anchor.key]
        options = [option for reach in nodes for option in self._options(question, reach, nodes, kind)]
        if options:
            likeliest = max(options, key=lambda option: option[0])[1]
            return [] if self._leaves_out_a_condition(question, likeliest, nodes) else [likeliest]
        asked = content_words(question)
        left = set(asked) - {"many", "list", "graph", "database"}

        def fit(label: str) -> float:
            """Every word must be explained by the label, and a label of one word explains only one."""
            if not 0 < len(left) <= len(spoken(label).split()):
                return 0.0
            return min(self.similarity.of_word(word, label) for word in left)

        best = max((label.name for label in self.graph.shape().labels), key=fit, default=None)
        return [Subplan(None, answer_type=kind, label=best)] if best and fit(best) > 0.5 else []

    def _leaves_out_a_condition(self, question: str, plan: Subplan, reaches: Sequence[Reach]) -> bool:
        """The question names another value, or a label or relation off the path, or says far more."""
        shape, used = self.graph.shape(), [a.phrase for a in (plan.anchor, plan.destination) if a]
        for phrase in used:
            question = question.replace(phrase, " ")
        if any(reach.anchor.score >= STRONG and reach.anchor.phrase in question for reach in reaches):
            return True
        signatures = [shape.signatures[link.signature] for link in plan.links]
        labels = {
            plan.anchor.label if plan.anchor else "",
            *(end for s in signatures for end in (s.source, s.target)),
        }
        names = [
            *labels,
            *(link.relations[0] for link in plan.links),
            plan.property,
            plan.anchor and plan.anchor.property,
        ]
        others = [
            label.name for label in shape.labels if label.name not in labels and label.name != "Attribute"
        ]
        if others and plan.links[2:]:  # among many labels, some path that long fits any words
            return True
        unused = {r for s in shape.signatures for r in s.relations or [s.type]}.difference(names)
        unexplained = 0
        for word in set(content_words(question)) - SHARING - FILLER:
            own = max(self.similarity.of_word(word, name) for name in names if name)
            if max((self.similarity.of_word(word, label) for label in others), default=0.0) > max(own, CLEAR):
                return True
            if others and own < CLEAR and any(self.similarity.of_word(word, name) > own for name in unused):
                return True
            unexplained += own < LEAST_SUPPORT
        # In a graph with labels, each further word is likely a condition on one of them.
        return unexplained > (MOST_UNEXPLAINED if not others else 0)

    def _options(
        self, question: str, reach: Reach, all_reaches: Sequence[Reach], kind: AnswerType
    ) -> Iterator[tuple[float, Subplan]]:
        anchor, shape = reach.anchor, self.graph.shape()
        rest = question.replace(anchor.phrase, " ", 1)
        others = [r.anchor for r in all_reaches if r.anchor.score >= STRONG and r.anchor.phrase in rest]
        destination = others[0] if kind == "yes or no" and others else None
        rest = rest.replace(destination.phrase, " ") if destination else rest
        if (
            _BEYOND_A_PATH.search(rest.lower())
            or find_names(rest)
            or (kind == "yes or no" and not destination)
        ):
            return
        relations = {link.relations[0] for branch in reach.branches for link in branch.links}
        relations |= {
            name for signature in shape.signatures for name in signature.relations or [signature.type]
        }
        asked = question.replace(destination.phrase, "") if destination else question
        fitting = PathFit(self.similarity, asked, wanted_by(question), anchor.phrase, sorted(relations))
        only_one_way = sum(len(branch.links) == 1 for branch in reach.branches) == 1

        def option(
            fit: Fit, links: tuple[Link, ...], property: str | None = None
        ) -> Iterator[tuple[float, Subplan]]:
            if fit.weakest >= LEAST_SUPPORT or (
                only_one_way and len(links) == 1 and not property and fit.is_plausible
            ):
                yield anchor.score + fit.score, Subplan(anchor, links, (), kind, None, property, destination)

        for name, value in () if destination else reach.properties.items():
            yield from option(fitting.of((), [value], property=name), (), name)
        for branch in reach.branches:
            last = branch.links[-1]
            label = shape.label(Edge(shape.signatures[last.signature], last.forward).far_label)
            if destination is None or destination.label == label.name:
                yield from option(fitting.of(branch.links, branch.examples, label.name), branch.links)
            own = shape.signatures[last.signature].has_provenance
            for item in () if own or destination else label.properties:
                if item.name not in (*BOOKKEEPING, label.title):
                    yield from option(
                        fitting.of(branch.links, item.samples[:3], property=item.name),
                        branch.links,
                        item.name,
                    )
