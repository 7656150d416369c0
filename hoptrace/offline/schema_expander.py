"""The schema expander's stand-in."""

from dataclasses import replace

from hoptrace.agents.construction.schema_expander import decide_proposals
from hoptrace.domain.documents import Failure
from hoptrace.stores.ledger.schemas import Schemas


class LocalSchemaExpander:
    """Folds a name that differs from a known one only in number or tense."""

    def expand(self, schemas: Schemas) -> list[Failure]:
        decide_proposals(schemas, lambda proposal, known: replace(proposal, standing="accepted"))
        return []
