"""An embedder from the hub is run as its own files say."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from hoptrace import HoptraceError, Workspace
from hoptrace.models.embedder import DEFAULT_EMBEDDER, ONNX_FILES, OnnxEmbedder
from hoptrace.models.hub import model_file
from tests.formats.make_workspace import archive_of
from tests.support.typed_graph import notes

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT = OnnxEmbedder()
TEXT = "Ada Byron founded Acme."
POOLING, LENGTH = "1_Pooling/config.json", "sentence_bert_config.json"
PROMPTS = "config_sentence_transformers.json"
CARD = 'Start each text with "query: " or "passage: ".'
ENGLISH = "When does the library close on Sundays?"
OTHERS = ["图书馆星期天几点关门？", "ห้องสมุดปิดกี่โมงในวันอาทิตย์", "Когда закрывается библиотека?"]


def folder_with(files):
    """The default model's weights, under other instructions."""
    for name in (ONNX_FILES[0], "tokenizer.json", *files):
        (path := Path("model", name)).parent.mkdir(parents=True, exist_ok=True)
        if name in files:
            path.write_text(files[name] if isinstance(files[name], str) else json.dumps(files[name]))
        else:
            path.write_bytes(model_file(DEFAULT_EMBEDDER, name).read_bytes())
    return "model"


@pytest.mark.parametrize(
    ("files", "query", "passage"),
    [
        ({}, TEXT, TEXT),
        ({LENGTH: {"max_seq_length": 4}}, "Ada Byron", "Ada Byron"),
        ({PROMPTS: {"prompts": {"query": "Find: ", "document": "Text: "}}}, f"Find: {TEXT}", f"Text: {TEXT}"),
        ({"README.md": CARD}, f"query: {TEXT}", f"passage: {TEXT}"),
        ({"README.md": CARD, PROMPTS: {"prompts": {"query": ""}}}, TEXT, TEXT),
    ],
)
def test_it_gets_its_own_length_and_prefixes(files, query, passage):
    embedder = OnnxEmbedder(folder_with(files))

    assert np.array_equal(embedder.embed_query(TEXT), DEFAULT.embed_query(query))
    assert np.array_equal(embedder.embed([TEXT]), DEFAULT.embed([passage]))


def test_it_gets_its_own_pooling():
    modes = ["mean_tokens", "cls_token", "max_tokens", "lasttoken"]
    configs = [{f"pooling_mode_{mode}": mode == chosen for mode in modes} for chosen in modes]
    vectors = [OnnxEmbedder(folder_with({POOLING: config})).embed_query(TEXT) for config in configs]

    assert np.array_equal(vectors[0], DEFAULT.embed_query(TEXT))
    assert len({vector.tobytes() for vector in vectors}) == len(modes)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({POOLING: {"pooling_mode": "weightedmean"}}, "pools by weightedmean"),
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "has a Dense layer"),
        ({POOLING: "{"}, "is not JSON"),
    ],
)
def test_a_model_that_cannot_be_run_as_it_says_is_refused(files, message):
    with pytest.raises(HoptraceError, match=message):
        OnnxEmbedder(folder_with(files)).embed_query(TEXT)


def test_a_format_1_workspace_embeds_as_it_did_until_its_vectors_are_replaced(tmp_path):
    model = folder_with({"README.md": CARD})
    with tarfile.open(archive_of(1)) as archive:
        archive.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect("kb/ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE meta SET value = ? WHERE key = 'embedder'", (model,))

    with Workspace("kb", embedder=model) as kb:
        assert np.array_equal(kb._parts.embedder.embed_query(TEXT), DEFAULT.embed_query(TEXT))
        assert np.array_equal(kb._parts.embedder.embed([TEXT]), DEFAULT.embed([TEXT]))
        for name in (DEFAULT_EMBEDDER, model):
            with Workspace("kb", embedder=name) as other:
                assert other.rebuild().embedded
        with pytest.raises(HoptraceError, match="Open it again"):
            kb.search(TEXT)
    with Workspace("kb") as kb:
        assert np.array_equal(kb._parts.embedder.embed_query(TEXT), DEFAULT.embed_query(f"query: {TEXT}"))


def test_the_default_embedder_knows_that_it_cannot_read_other_scripts():
    assert DEFAULT.legibility(ENGLISH) == DEFAULT.legibility("2019?") == 1
    assert max(map(DEFAULT.legibility, OTHERS)) < 0.3


def test_with_a_multilingual_embedder_a_question_finds_a_passage_in_another_language():
    texts = notes(
        lease="The tenant may end the lease with three months of notice.",
        bins="Rubbish is collected every Friday.",
        hours="The library closes at six on Sundays.",
    )
    with Workspace("kb", embedder=MULTILINGUAL) as kb:
        kb.index(texts)

        assert kb.search("Wann wird der Müll abgeholt?")[0].document_id == "bins"
        assert kb.search("Wie kann ich meine Wohnung kündigen?")[0].document_id == "lease"
        assert [kb.search(question)[0].document_id for question in OTHERS] == ["hours"] * 3
        assert min(map(kb._parts.embedder.legibility, [ENGLISH, *OTHERS])) > 0.9
