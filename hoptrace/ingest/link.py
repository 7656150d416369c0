"""Links sentences to the names that they mention, with no model."""

import re
from functools import partial

from hoptrace.domain.names import Mention
from hoptrace.domain.reports import OnProgress, Progress
from hoptrace.ingest.processes import on_all_cores
from hoptrace.ingest.workers import LocalWorkers, PerWorker
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.passages import sentence_id
from hoptrace.text.names import Gazetteer, find_names
from hoptrace.text.words import MARKED, whole_terms

PASSAGES_PER_BATCH = 2000  # each commit rewrites most pages of the name indexes
PASSAGES_FOR_ALL_CORES = 8000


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
    batches = [numbers[at : at + PASSAGES_PER_BATCH] for at in range(0, len(numbers), PASSAGES_PER_BATCH)]
    # As one text, which is quick to send with each batch.
    subjects = PerWorker(partial(_gazetteer, "\n".join(ledger.names.subjects() if numbers else ())))
    with on_all_cores(LocalWorkers(), len(batches), len(numbers), PASSAGES_FOR_ALL_CORES) as workers:
        found = workers.map(partial(_mentions, subjects), (_sentences(ledger, batch) for batch in batches))
        for done, mentions in enumerate(found, start=1):
            with ledger.write():
                for number, own in mentions.items():
                    ledger.names.link(number, own)
            on_progress(Progress("link", min(done * PASSAGES_PER_BATCH, len(numbers)), len(numbers)))
    ledger.names.recount()


def _sentences(ledger: Ledger, numbers: list[int]) -> dict[int, dict[str, str]]:
    """By passage number and sentence id."""
    return {
        number: {
            sentence_id(passage.id, ordinal): text
            for ordinal, text in enumerate(ledger.passages.sentence_texts(passage))
        }
        for number, passage in ledger.passages.by_number(numbers).items()
    }


def _gazetteer(keys: str) -> Gazetteer:
    return Gazetteer(filter(None, keys.split("\n")))


def _mentions(
    subjects: PerWorker[Gazetteer], sentences: dict[int, dict[str, str]]
) -> dict[int, dict[str, list[Mention]]]:
    known = subjects.get()
    return {
        number: {id: find_names(text, known) for id, text in own.items()} for number, own in sentences.items()
    }
