"""What a document says that it is, and the date that it states for itself."""

from pathlib import Path

import pytest

from hoptrace import Workspace
from hoptrace.ingest.files import read_file

CONTRACT = (
    'Exhibit 3\n\nSUPPLY AGREEMENT\n\nThis Supply Agreement (the "Agreement") is made {} between Alder '
    'Mills, Inc., a Delaware corporation of 4 Oak Street ("Seller"), and Birch GmbH ("Buyer").\n\n{}'
)
REPORT = (
    "COUNTY OFFICE\n\nFORM 12-B\n\nFor the fiscal year ended June 30, 2031\n\nFernhill Choir Ltd\n\n"
    "(Exact name of charity)\n\nWe sang on May 3, 2031."
)
PROSE = "Alder, Inc. signed a lease with Birch GmbH, dated May 3, 2031, for the year ended May 2, 2031."


@pytest.mark.parametrize(
    ("words", "date"),
    [
        (CONTRACT.format("as of this 3rd day of May, 2031,", ""), "2031-05-03"),
        (CONTRACT.format("in Leeds on 3 May 2031", ""), "2031-05-03"),
        (CONTRACT.format("", "By: Ada\nDate: May 1, 2031\n\nBy: Bo\nDate: May 3, 2031"), "2031-05-03"),
        (CONTRACT.format("", "By: Ada\nDate: May 1, 2030\n\nBy: Bo\nDate: May 3, 2031"), None),
        (CONTRACT.format("on ____, 2031", "It replaces the Loan Agreement dated May 3, 2029."), None),
        (CONTRACT.format("on 01/02/2031", ""), None),
        ("To: All\nDate: 2031-05-03\n\nThe hall shuts on May 9, 2031.", "2031-05-03"),
        ("3 May 2031\n\nDear Ada,\n\nThank you.", "2031-05-03"),
        ("Date: 3 May 2031\n\nRain.\n\nDate: 4 May 2031\n\nSun.", None),
        ("ANNUAL REPORT\n\nFor the year ended\n\nJune 30, 2031\n\nWe sang.", None),
        (REPORT, None),
        (PROSE, None),
    ],
)
def test_only_a_date_that_a_document_states_for_itself_is_its_date(words, date):
    Path("a.txt").write_text(words)

    assert next(read_file(Path("a.txt").resolve())).date == date


def test_listings_say_what_each_document_is_and_its_terms_are_labels():
    for name, words in {"a": CONTRACT.format("", ""), "b": REPORT, "c": PROSE}.items():
        Path(f"{name}.txt").write_text(words)

    with Workspace("kb") as kb:
        kb.index(["a.txt", "b.txt", "c.txt"])

        assert [(listing.kind, listing.owner, listing.period) for listing in kb.documents()] == [
            ("SUPPLY AGREEMENT", "Alder Mills, Inc.; Birch GmbH", ""),
            ("FORM 12-B", "Fernhill Choir Ltd", "fiscal year ended June 30, 2031"),
            ("", "", ""),
        ]
        assert len(kb._parts.ledger.labels.holding(["birch"])["birch"]) == 1
