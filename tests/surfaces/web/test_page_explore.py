"""Explore, in headless Chromium."""

from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support import typed_graph
from tests.support.chat_server import ChatServer
from tests.support.page import go, overflow
from tests.support.scripted_builder import scripted_builder
from tests.support.serving import MARKUP, serving
from tests.support.staff import memo, staff_script
from tests.support.typed_graph import WordEmbeddings, notes

NAMESAKES = """\
:ID,:LABEL,name,born:int,city
a,Person,John Smith,1970,Leeds
b,Person,John Smith,1985,Leeds
c,Company,Mercury,,
d,Product,Mercury,,
e,Company,Acme,,Oslo
f,Person,Jo Doe,,
g,Person,Jo Doe,,
"""
LINKS = """\
:START_ID,:TYPE,:END_ID
a,WORKS_AT,e
b,WORKS_AT,e
e,SUPPLIES,c
c,SUPPLIES,e
e,MAKES,d
e,OWNS,e
"""


def find(page, name, opened=None):
    page.get_by_label("Find an entity").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#facts h2")).to_have_text(opened or name)


def expand(page, name):
    page.locator("li.tie .row").get_by_role("button", name=name, exact=True).first.press("Enter")
    expect(page.locator("#facts h2")).to_have_text(name)


def on_map(page, expression):
    return page.evaluate(f"import('./page/explore/map.js').then(({{exploreMap}}) => exploreMap.{expression})")


def drawn(page):
    return set(on_map(page, "nodes().map((node) => node.data('name'))"))


def arrows(page):
    ends = "(edge) => [edge.source(), edge.target()].map((node) => node.data('name'))"
    return {tuple(pair) for pair in on_map(page, f"edges().not('.undirected').map({ends})")}


def test_a_hub_is_loaded_a_page_at_a_time(page, tmp_path):
    (tmp_path / "t.tsv").write_text("".join(f"Spoke {n}\tjoins\tHub\n" for n in range(500)))
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.import_graph(tmp_path / "t.tsv")
        page.goto(f"{client.base_url}#explore")
        page.get_by_label("Find an entity").fill("Hub")
        page.keyboard.press("Enter")
        page.get_by_text("Show more (484 left)").click()

        expect(page.locator("li.tie")).to_have_count(32)
        expect(page.locator("li.tie").nth(16).get_by_role("button").first).to_be_focused()
        page.reload()
        expect(page.locator("li.tie")).to_have_count(32)


def test_enter_opens_the_name_that_was_typed_however_slow_the_search_is(page, served):
    held = []
    page.clock.install()
    page.goto(f"{served.base_url}#explore")
    expect(page.locator("#matches button[title]").first).to_be_visible()
    page.route("**/api/nodes?q=Konrad", lambda route: held.append(route))
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 3600"))

    with page.expect_request("**/api/nodes?q=Konrad"):
        page.get_by_label("Find an entity").fill("Konrad")
        page.keyboard.press("Enter")
    page.clock.run_for(170)  # past the pause after typing
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()

    expect(page.locator("#facts h2")).to_have_text("Konrad Zuse")


def test_the_place_outlasts_back_forward_a_reload_and_another_view(page, served):
    title, members = page.locator("#facts h2"), page.locator("#tree .chips button")
    page.goto(f"{served.base_url}#explore")
    find(page, "Byron", "Lord Byron")
    expect(page.locator("#matches button")).to_have_text(["Lord Byron"])
    alone = drawn(page)
    expand(page, "Ada Lovelace")
    expect(title).to_be_focused()
    page.locator(".community summary", has_text="Byron").click()
    expect(members.filter(has_text="Byron")).to_have_text(["Lord Byron"])
    both = drawn(page)
    assert alone < both and "Byron" not in both

    page.go_back()
    expect(title).to_have_text("Lord Byron")
    assert drawn(page) == alone
    for come_back in (page.go_forward, page.reload, lambda: (go(page, "Status"), go(page, "Explore"))):
        come_back()
        expect(title).to_have_text("Ada Lovelace")
        expect(members.first).to_be_visible()
        expect(page.get_by_label("Find an entity")).to_have_value("Byron")
        assert drawn(page) == both


def test_a_removed_document_leaves_the_list_the_drawing_the_tree_and_the_address(page):
    view = page.locator("#view-explore")
    texts = {
        "a": "Mira Holt is a pilot for Acme Air. She lives in Bergen.",
        "b": "Zed Quarry is a mine owned by Acme Air. It lies near Narvik.",
    }
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.index(notes(**texts))
        page.goto(f"{client.base_url}#explore")
        find(page, "Acme Air")
        expand(page, "Zed Quarry")
        for community in page.locator(".community summary").all():
            community.click()
        expect(page.locator("#tree .chips")).to_contain_text(["Zed Quarry"])
        go(page, "Status")
        kb.remove("b")
        go(page, "Explore")

        expect(view).to_contain_text("no longer in this workspace")
        expect(page.locator("#facts h2")).to_have_text("Acme Air")
        expect(page.locator("#tree")).to_contain_text("Mira Holt")
        expect(view).not_to_contain_text("Loading")
        assert drawn(page) == {"Acme Air", "Mira Holt"}
        assert not any(word in view.text_content() + page.url for word in ("Zed", "zed", "Narvik"))

        kb.remove("a")  # as from another tab, while Explore is open
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(view).to_contain_text("No name holds that")
        expect(view).to_contain_text("Pick an entity")
        expect(view).not_to_contain_text("Mira")
        assert drawn(page) == set()


def test_an_imported_graph_has_both_arrows_of_a_mutual_link_and_its_namesakes_apart(page, tmp_path):
    (tmp_path / "nodes.csv").write_text(NAMESAKES)
    (tmp_path / "links.csv").write_text(LINKS)
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.import_graph([tmp_path / "nodes.csv", tmp_path / "links.csv"])
        page.goto(f"{client.base_url}#explore")
        find(page, "Acme")

        expect(page.locator("li.tie")).to_have_count(6)
        assert arrows(page) == {
            ("Acme", "Mercury\n(Company)"),
            ("Mercury\n(Company)", "Acme"),
            ("Acme", "Mercury\n(Product)"),
            ("John Smith\n(born: 1970)", "Acme"),
            ("John Smith\n(born: 1985)", "Acme"),
            ("Acme", "Acme"),
        }
        expand(page, "John Smith (born: 1985)")
        page.get_by_label("Find an entity").fill("Jo Doe")
        expect(page.locator("#matches button")).to_have_text(["Jo Doe (id f)", "Jo Doe (id g)"])


def test_typed_namesakes_are_told_apart_by_their_document_or_their_owner(page):
    texts = {
        "lease": "Bo Li works for Company. Bo Li was born in 1980.",
        "loan": "Cy Dow works for Company. Cy Dow was born in 1980.",
    }
    with (
        ChatServer(scripted_builder) as model,
        typed_graph.workspace("kb", model) as kb,
        serving(kb) as client,
    ):
        kb.index(notes(**texts))
        page.goto(f"{client.base_url}#explore")
        find(page, "Cy Dow")

        assert drawn(page) == {"Cy Dow", "Company\n(in loan)", "1980\n(birth date of Cy Dow)"}
        expand(page, "Company (in loan)")
        expect(page.locator("#facts .heading")).to_contain_text("Organization, 1 connection")


def test_documents_of_one_name_are_told_apart_by_their_folder(page, tmp_path):
    for year in ("2023", "2024"):
        (tmp_path / "docs" / year).mkdir(parents=True)
        text = f"# Report\n\nIn {year} [Acme Air](https://acme.example) paid **Mira Holt** twice."
        (tmp_path / "docs" / year / "report.md").write_text(text)
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.index(tmp_path / "docs")
        page.goto(f"{client.base_url}#explore")
        find(page, "Mira Holt")
        tie = page.locator("li.tie").first
        tie.get_by_text("1 more source").click()

        expect(tie.locator(".stated span")).to_have_text(["2023/report.md", "2024/report.md"])
        expect(tie.locator("q").last).to_have_text("In 2024 Acme Air paid Mira Holt twice.")
        tie.locator(".stated").last.click()
        expect(page.locator("dialog[open] mark")).to_contain_text("In 2024")


def test_a_real_filing_is_explored_at_phone_width(page, shared_data):
    page.set_viewport_size({"width": 360, "height": 740})
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.index(shared_data / "sec10q" / "docs" / "2023 Q3 AAPL.pdf")
        page.goto(f"{client.base_url}#explore")
        find(page, "Apple", "Apple Inc")

        expect(page.locator("#facts .about")).to_contain_text("aliases: Apple")
        expect(page.locator(".stated span").first).to_contain_text("2023 Q3 AAPL.pdf, page ")
        assert overflow(page) <= 0


EDGES_UNDER_NODES = """edges().filter((edge) => !edge.isLoop()).toArray().flatMap((edge) => {
  const [a, b] = [edge.sourceEndpoint(), edge.targetEndpoint()];
  const c = edge.controlPoints()?.[0] ?? edge.midpoint();
  const at = (t, axis) => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * c[axis] + t ** 2 * b[axis];
  const covers = (box, t) =>
    box.x1 < at(t, 'x') && at(t, 'x') < box.x2 && box.y1 < at(t, 'y') && at(t, 'y') < box.y2;
  return exploreMap.nodes().difference(edge.connectedNodes()).filter((node) =>
    [...Array(50).keys()].some((step) => covers(node.boundingBox({includeLabels: false}), step / 49))
  ).map((node) => node.data('name'));
})"""


def test_no_edge_runs_under_a_node_after_three_steps(page, tmp_path):
    roles = (f"Actor {(film * 3 + n) % 17}\tacted in\tFilm {film}" for film in range(8) for n in range(7))
    (tmp_path / "films.tsv").write_text("\n".join(["subject\trelation\tobject", *roles]))
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.import_graph(tmp_path / "films.tsv")
        page.goto(f"{client.base_url}#explore")
        find(page, "Film 0")
        for name in ("Actor 3", "Film 1", "Actor 8"):
            expand(page, name)

        assert len(drawn(page)) > 12 and on_map(page, EDGES_UNDER_NODES) == []


def test_a_fact_is_retracted_and_an_entity_split_and_merged_and_each_is_undone(page):
    memos = [
        memo("a", "2020-01-06", "Sam Roy reports to Bea Cole."),
        memo("b", "2021-03-01", "Sam Roy now reports to Ann Dale."),
    ]
    with (
        ChatServer(staff_script()) as server,
        typed_graph.workspace("kb", server) as kb,
        serving(kb) as client,
    ):
        kb.index(memos)
        page.goto(f"{client.base_url}#explore")
        find(page, "Sam Roy")
        dialog, ties = page.get_by_role("dialog"), page.locator("#facts li.tie")

        page.get_by_label("Retract: Sam Roy reports to Ann Dale").click()
        dialog.get_by_label("Why").fill(MARKUP)
        dialog.get_by_role("button", name="Retract").click()
        expect(ties).to_have_count(1)
        expect(page.locator("#corrections")).to_contain_text(MARKUP)
        page.locator("#corrections").get_by_role("button", name="Undo").click()
        dialog.get_by_role("button", name="Undo").click()
        expect(ties).to_have_count(2)

        page.get_by_role("button", name="Split", exact=True).click()
        dialog.get_by_role("button", name="Split off").click()
        expect(dialog).to_contain_text("Tick the mentions")
        dialog.get_by_label("now reports to Ann Dale").check()
        dialog.get_by_role("button", name="Split off").click()
        expect(ties).to_have_count(1)

        page.get_by_role("button", name="Merge with another").click()
        dialog.get_by_label("Find the other entity").fill("Ann")
        expect(dialog.get_by_role("radio")).to_have_count(1)
        dialog.get_by_label("Ann Dale").check()
        dialog.get_by_role("button", name="Merge").click()
        expect(page.locator("#corrections li")).to_have_count(2)
        assert [own.kind for own in kb.corrections()] == ["split", "merge"]
