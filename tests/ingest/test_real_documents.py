from bisect import bisect_right

import pytest

from hoptrace.ingest.files import read_file
from hoptrace.ingest.records import read_records


@pytest.mark.slow
def test_every_expected_phrase_and_refusal_holds(shared_data):
    for expected in read_records(shared_data / "documents/expected.jsonl"):
        found, *_ = read_file(shared_data / "documents/files" / expected.text("file"))
        if expected.text("refused") == "scanned":  # the tests have the `ocr` extra
            assert "lorem ipsum" in found.text.lower()
            continue
        if cause := expected.text("refused"):
            assert cause in found.reason
            continue
        text = found.text
        if page := expected.get("page"):
            text = text[slice(*[*found.page_starts, None][page - 1 : page + 1])]
        assert expected.text("phrase") in " ".join(text.split()), expected.text("file")


def test_a_paper_in_columns_comes_out_in_whole_words(shared_data):
    [paper] = read_file(shared_data / "documents/files/multi-column-2p.pdf")

    assert paper.title == "Dense Passage Retrieval for Open-Domain Question Answering"
    assert "relies on efficient passage retrieval to select candidate contexts" in paper.text
    assert "(Voorhees, 1999) is a task" in paper.text
    assert "Lucene-BM25" in paper.text
    assert "2 Background" in [section.headings[-1] for section in paper.sections]


def test_a_filing_keeps_its_rows_and_one_footer(shared_data):
    [filing] = read_file(shared_data / "sec10q/docs/2023 Q1 AAPL.pdf")
    row = filing.text.index("Total net sales; Three Months Ended December 31, 2022: 117,154; Three Months")
    section = [section for section in filing.sections if section.start <= row][-1]

    assert bisect_right(filing.page_starts, row) == 4
    assert "(In millions, except" in section.table_header
    assert "Item 1. Financial Statements" in section.headings
    assert filing.text.count("Form 10-Q |") == 1
    assert (filing.title, filing.date) == ("", "2023-02-03")
