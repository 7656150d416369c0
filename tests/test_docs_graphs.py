from scripts.draw_graphs import PAGE, redrawn


def test_the_docs_draw_the_graphs_as_they_are_compiled():
    page = PAGE.read_text(encoding="utf-8")

    assert "verifier -.-> judge" in page
    assert redrawn(page) == page, "Run `python scripts/draw_graphs.py`."
