"""What the embedder is given."""

from pathlib import Path

from hoptrace import Workspace
from tests.support.typed_graph import WordEmbeddings


def embedded(name, content):
    seen = []

    class Recording(WordEmbeddings):
        def embed_documents(self, texts):
            seen.extend(texts)
            return super().embed_documents(texts)

    Path(name).write_text(content)
    with Workspace("kb", embedder=Recording()) as kb:
        kb.index(name)
        return seen[0], kb.search("Hull")[0].text


def test_a_tables_headers_are_embedded_once_and_its_words_all():
    text, stored = embedded("costs.csv", "Site,Owner,Cost\nYork,Ada,12\nHull,Bo,80\n")

    assert text.endswith("Site: York; Owner: Ada; Cost: 12\n\nHull; Bo")
    assert "Site: Hull; Owner: Bo; Cost: 80" in stored


def test_prose_with_colons_and_semicolons_is_embedded_whole():
    said = "Ada: I went to Hull; it rained.\nAda: It cost 80; I paid."

    assert embedded("chat.txt", said)[0].endswith(said)
