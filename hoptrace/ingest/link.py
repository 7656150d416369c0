"""Links sentences to the names that they mention, with no model."""

import re

from hoptrace.domain.reports import OnProgress, Progress
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.passages import sentence_id
from hoptrace.text.names import Gazetteer, find_names
from hoptrace.text.words import MARKED, whole_terms

PASSAGES_PER_BATCH = 4000  # each commit rewrites most pages of the name indexes


def link_passages(ledger: Ledger, on_progress: OnProgress) -> None:
    """Links new passages, and relinks those that contain an added or removed subject, so that the graph
    does not depend on indexing order."""
    with ledger.write():
        changed = ledger.names.take_changed_subjects()
        for key in changed:
            ledger.names.unlink(ledger.words.holding(whole_terms(key)))
        if re.search(f"[{MARKED}]", "".join(changed)):  # such a key lacks its marks, so no term finds it
            ledger.names.unlink(ledger.passages.with_characters(MARKED))
    numbers = ledger.names.unlinked()
    subjects = Gazetteer(ledger.names.subjects() if numbers else ())
    for at in range(0, len(numbers), PASSAGES_PER_BATCH):
        with ledger.write():
            for number, passage in ledger.passages.by_number(numbers[at : at + PASSAGES_PER_BATCH]).items():
                mentions = {
                    sentence_id(passage.id, ordinal): find_names(
                        passage.text[start - passage.start : end - passage.start], subjects
                    )
                    for ordinal, (start, end) in enumerate(ledger.passages.sentences(passage.id))
                }
                ledger.names.link(number, mentions)
        on_progress(Progress("link", min(at + PASSAGES_PER_BATCH, len(numbers)), len(numbers)))
    ledger.names.recount()
