"""What a workspace holds, how healthy it is, and what it has cost."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from hoptrace.domain.errors import REBUILD, HoptraceError, ModelError, Notice
from hoptrace.domain.graph import Json
from hoptrace.domain.reports import Check
from hoptrace.domain.usage import Usage
from hoptrace.ingest.file_states import changed_files, files_to_read_again
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.runs import QuestionRun

LATEST_QUESTIONS = 10_000
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Thresholds:
    stale_days: float
    low_confidence: float
    seconds: float
    cost: float


def status(parts: WorkspaceParts, tenant: str | None, check: bool, for_page: bool = False) -> dict[str, Json]:
    """`for_page` words its warnings and checks for someone who does not run the server."""
    side_files = parts.stores.side_file_checks(check)
    figures, warnings = _figures(parts.ledger, parts.thresholds)
    checked: dict[str, Json] = {}
    if check:
        checks = [*_checks(parts, for_page), *side_files]
        checked = {"ok": not any(c.problem for c in checks), "checks": [asdict(c) for c in checks]}
    else:
        warnings += [
            Notice(f"The {c.subject} is damaged: {c.problem}.", REBUILD) for c in side_files if c.problem
        ]
        warnings += [] if parts.ledger.recall("attached") else _store_problems(parts)
    return {
        "workspace": str(parts.workspace),
        **({"tenant": tenant} if tenant else {}),
        **parts.stores.places(),
        "embedder": parts.ledger.recall("embedder"),
        **figures,
        "warnings": [warning.for_the_page() if for_page else str(warning) for warning in warnings],
        **checked,
    }


def _store_problems(parts: WorkspaceParts) -> list[HoptraceError]:
    try:
        return parts.projections.problems()
    except HoptraceError as error:  # such as a server's login that is not given
        return [error]


def _checks(parts: WorkspaceParts, for_page: bool) -> list[Check]:
    upkeep = parts.ledger.upkeep
    checks = [
        Check("ledger", "; ".join(upkeep.faults()) or None),
        Check("word index", None if upkeep.words_match_passages() else "it does not match the passages"),
    ]
    return checks if parts.ledger.recall("attached") else [*checks, *parts.projections.check(for_page)]


def _figures(ledger: Ledger, thresholds: Thresholds) -> tuple[dict[str, Json], list[HoptraceError]]:
    with ledger.read():
        stale, asked = ledger.summaries.stale_since(), ledger.runs.latest(LATEST_QUESTIONS)
        statements = ledger.extractions.count_statements()
        doubtful = ledger.extractions.count_statements(ledger.facts.filters().min_confidence)
        has_tree = ledger.communities.root() is not None
        questions, asking = ledger.runs.total(of_questions=True)
        indexing = ledger.runs.total(of_questions=False)[1]
        found: dict[str, Json] = {
            **ledger.counts(),
            **ledger.imports.counts(),
            "stale_summaries": len(stale),
            "low_confidence_share": round(doubtful / statements, 4) if statements else 0.0,
            "modularity": float(ledger.recall("tree modularity") or 0) if has_tree else None,
            "components": int(ledger.recall("tree components") or 0) if has_tree else None,
            "failed_passages": len(ledger.extractions.failures()),
            "questions": questions,
            "latency": _latency(asked),
            **_spent(asking + indexing),
            "usage": {"asking": _spent(asking), "indexing": _spent(indexing)},
        }
        warnings = [
            *map(ModelError, ledger.runs.model_failures()),
            *_warnings(found, stale, asked, thresholds),
        ]
        if changed := changed_files(ledger):
            said = f"Files that have changed since they were indexed: {_named(changed)}."
            warnings.append(Notice(said, "`hoptrace index` reads them again."))
        if older := files_to_read_again(ledger):
            said = (
                f"Files that an older hoptrace read, of which a better reading is to be had: {_named(older)}."
            )
            warnings.append(Notice(said, "`hoptrace index` reads them again; `--dry-run` shows the cost."))
        if ledger.upkeep.is_unfinished():
            warnings.append(
                Notice("Indexing is under way, or was cut short.", "`hoptrace index` finishes it.")
            )
    return found, warnings


def _named(paths: Sequence[str]) -> str:
    names = ", ".join(Path(path).name for path in paths[:3]) + (" and more" if paths[3:] else "")
    return f"{len(paths):,} ({names})"


def _spent(usage: Usage) -> dict[str, Json]:
    names = "calls", "cache_hits", "input_tokens", "output_tokens", "cost", "unpriced_calls"
    return {name: getattr(usage, name) for name in names}


def _latency(asked: Sequence[QuestionRun]) -> dict[str, dict[str, float]]:
    """Seconds by route, as nearest-rank percentiles."""
    times = defaultdict(list)
    for question in sorted(asked, key=lambda question: question.seconds):
        times[question.route].append(question.seconds)
    return {
        route: {"questions": len(seconds)}
        | {f"p{p}": round(seconds[math.ceil(len(seconds) * p / 100) - 1], 3) for p in (50, 95, 99)}
        for route, seconds in sorted(times.items())
    }


def _warnings(
    found: dict[str, Json], stale: Sequence[float], asked: Sequence[QuestionRun], limit: Thresholds
) -> Iterator[Notice]:
    if old := sum(time.time() - since > limit.stale_days * SECONDS_A_DAY for since in stale):
        way_out = "`hoptrace index --summaries eager` writes them again."
        yield Notice(f"Summaries stale for over {limit.stale_days:g} days: {old}.", way_out)
    if (share := found["low_confidence_share"]) > limit.low_confidence:
        yield Notice(
            f"{share:.1%} of extracted statements have low confidence, over {limit.low_confidence:.1%}."
        )
    for route, times in found["latency"].items():
        if times["p95"] > limit.seconds:
            yield Notice(f"The {route} route takes {times['p95']:g} s at p95, over {limit.seconds:g} s.")
    if costly := sum((question.cost or 0) > limit.cost for question in asked):
        yield Notice(f"Questions that cost over ${limit.cost:g}: {costly}.")
    if found["cost"] is not None and (unpriced := found["unpriced_calls"]):
        yield Notice(
            f"The cost is partial. Calls that it leaves out, to a model with no known price: {unpriced:,}."
        )
    if failed := found["failed_passages"]:
        yield Notice(f"Passages whose extraction failed: {failed}.", "`hoptrace index` tries them again.")
