"""A workspace's figures, and the check of each store against the ledger."""

from dataclasses import asdict

from hoptrace.domain.graph import Json
from hoptrace.domain.reports import Check
from hoptrace.operations.status import Thresholds, figures
from hoptrace.wiring import Parts


def status(parts: Parts, check: bool) -> dict[str, Json]:
    settings = parts.settings
    thresholds = Thresholds(
        settings.warn_stale_days, settings.warn_low_confidence, settings.warn_seconds, settings.warn_cost
    )
    found = {
        "workspace": str(parts.workspace),
        **({"tenant": settings.tenant} if settings.tenant else {}),
        **parts.stores.places(),
        "embedder": parts.ledger.recall("embedder"),
        **figures(parts.ledger, thresholds),
    }
    if check:
        checks = _checks(parts)
        found |= {"ok": not any(c.problem for c in checks), "checks": [asdict(c) for c in checks]}
    return found


def _checks(parts: Parts) -> list[Check]:
    upkeep = parts.ledger.upkeep
    checks = [
        Check("ledger", "; ".join(upkeep.faults()) or None),
        Check("word index", None if upkeep.words_match_passages() else "it does not match the passages"),
    ]
    return checks if parts.ledger.recall("attached") else [*checks, *parts.projections.check()]
