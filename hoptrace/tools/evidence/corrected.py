"""The corrections that may have changed an answer, for its reader."""

from collections.abc import Sequence

from hoptrace.domain.answers import as_text
from hoptrace.domain.corrections import Correction
from hoptrace.domain.drafts import Draft
from hoptrace.text.words import padded
from hoptrace.tools.evidence.evidence import Evidence

MOST_SHOWN = 10


def notes_on(
    standing: Sequence[Correction], question: str, is_filtered: bool, evidence: Evidence, draft: Draft
) -> list[str]:
    """Those that name anyone in the question, the claims or their rows. A filter leaves the graph out."""
    results = (
        [evidence.results[cited.result] for claim in draft.claims for cited in claim.results]
        if standing
        else []
    )
    hops = (hop for result in results for hop in result.hops)
    values = (as_text(cell) for hop in hops for row in (hop.parameters, *hop.rows) for cell in row.values())
    spans = [
        *(span for claim in draft.claims for span in claim.spans if standing),
        *(span for result in results if result.is_traced for own in result.row_spans for span in own),
    ]
    quotes = (source.text_of(span) for span in dict.fromkeys(spans) if (source := evidence.source_of(span)))
    said = padded(" | ".join([question, *(claim.text for claim in draft.claims), *values, *quotes]))
    bearing = [
        own
        for own in (evidence.corrections if is_filtered else standing)
        if any(padded(name) in said for name in own.names)
    ]
    more = [f"{len(bearing) - MOST_SHOWN} more corrections may bear on this."] * (len(bearing) > MOST_SHOWN)
    return [*map(str, bearing[:MOST_SHOWN]), *more]
