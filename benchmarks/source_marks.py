"""How often a sentence or a row of a PDF is marked on its page, and whether the mark is right.

    python -m benchmarks.source_marks FOLDER [--sample 100]

A mark is right if the text that PDFium finds inside its boxes is that of the span, and if no other
sentence or row of the page is given the same place.
"""

import argparse
import random
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2 as pdfium

from hoptrace import Workspace
from hoptrace.domain.documents import Span
from hoptrace.ingest.pages.drawing import letters_on
from hoptrace.operations.browse.originals import boxes_of, printed
from hoptrace.stores.ledger import Ledger
from tests.support.pdfs import text_under
from tests.support.typed_graph import WordEmbeddings

SENTENCES = """MATCH (p:Passage)-[:HAS_SENTENCE]->(s:Sentence)
RETURN s.document_id AS id, p.page AS page, s.start AS start, s.stop AS stop ORDER BY id, start"""


def bare(text):
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def measure(folder, sentences, sample):
    ledger = Ledger(folder)

    @cache
    def marked(id, page):
        text, within = ledger.documents.text(id), ledger.originals.page_spans(id)[page]
        rows = ledger.tables.rows_within(Span(id, *within))
        _, [letters] = letters_on(Path(id).read_bytes(), [page])
        own = [(s["start"], s["stop"]) for s in sentences if (s["id"], s["page"]) == (id, page)]
        found = {span: boxes_of(Span(id, *span), text, within, rows, letters) for span in own}
        return text, {(row.start, row.end): printed(row) for row in rows}, found

    counts = Counter()
    for id, page, *span in map(dict.values, random.Random(0).sample(sentences, min(sample, len(sentences)))):
        text, rows, found = marked(id, page)
        span = tuple(span)
        (boxes, is_whole), wanted = found[span], rows.get(span, text[slice(*span)])
        seen = text_under(pdfium.PdfDocument(id)[page - 1], boxes)
        is_shared = any(set(boxes) & set(other) for at, (other, _) in found.items() if at != span)
        is_right = not is_shared and (bare(seen) == bare(wanted) if is_whole else bare(seen) <= bare(wanted))
        outcome = "none" if not boxes else "wrong" if not is_right else "whole" if is_whole else "part"
        counts["row" if span in rows else "sentence", outcome] += 1
        if outcome != "whole":
            print(f"{outcome}: {Path(id).name}, page {page}: {wanted[:150]!r}, marked {seen[:150]!r}")
    ledger.close()
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--sample", type=int, default=100)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        with Workspace(folder, embedder=WordEmbeddings(), query_rows=10**6, query_result_mb=500) as kb:
            kb.index(list(Path(arguments.folder).glob("*.pdf")))
            sentences = kb.cypher(SENTENCES).rows
        for (kind, outcome), number in sorted(measure(Path(folder), sentences, arguments.sample).items()):
            print(f"{kind:9}{outcome:6}{number:5}")
