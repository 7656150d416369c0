"""Ablations: the settings that take one part out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Part = Literal["schema", "communities", "decomposer", "routes", "explorer", "planner", "verifier"]
GRID_REPAIRS, GRID_PASSES = (0, 1, 3, 5), (1, 3, 5)


@dataclass(frozen=True)
class Variant:
    name: str
    settings: Mapping[str, object] = field(default_factory=dict)
    needs_a_model: bool = False
    without: frozenset[Part] = frozenset()


FULL = Variant("full")
NO_SCHEMA = Variant("no-schema", without=frozenset({"schema"}), needs_a_model=True)
# With no schema to bound it, every type that the extractor writes is kept.
OPEN_VOCABULARY = {"new_types": "auto", "type_confidence": 0, "type_support": 1}

ABLATIONS = {
    "schema": NO_SCHEMA,
    "communities": Variant("no-communities", without=frozenset({"communities"})),
    "reflection": Variant("no-reflection", {"passes": 1}),
    "explorer": Variant("no-explorer", without=frozenset({"explorer"}), needs_a_model=True),
    "planner": Variant("no-planner", without=frozenset({"planner"}), needs_a_model=True),
    "repair": Variant("no-repair", {"repairs": 0}, needs_a_model=True),
    "one-shot": Variant(
        "one-shot-cypher",
        {"repairs": 0, "passes": 1},
        without=frozenset({"decomposer", "routes", "explorer", "planner", "verifier"}),
        needs_a_model=True,
    ),
}
GRID = tuple(
    Variant(f"repairs-{repairs}-passes-{passes}", {"repairs": repairs, "passes": passes}, needs_a_model=True)
    for repairs in GRID_REPAIRS
    for passes in GRID_PASSES
)


def variants(ablations: Sequence[str], grid: bool = False) -> tuple[Variant, ...]:
    """The variants to run, with the full system first."""
    return (FULL, *(ABLATIONS[name] for name in dict.fromkeys(ablations)), *(GRID if grid else ()))
