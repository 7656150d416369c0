"""An embedder from the hub is run as its own files say."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import onnx
import pytest

from hoptrace import HoptraceError, Workspace
from hoptrace.models import encoder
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


def graph_that_takes(name, config):
    """Each token's vector is 1, and that token's value of the input."""
    folder = folder_with({"config.json": config})
    graph = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 20]>
        model (int64[1, n] input_ids, int64[1, n] {name}) => (float[1, n, 2] tokens)
        <int64[1] last = {{2}}, int64[6] pads = {{0, 0, 1, 0, 0, 0}}, float one = {{1}}> {{
            cast = Cast<to = 1>({name})
            column = Unsqueeze(cast, last)
            tokens = Pad(column, pads, one)
        }}""")
    onnx.save(graph, Path(folder, ONNX_FILES[0]))
    return OnnxEmbedder(folder)


@pytest.mark.parametrize(("kind", "mean_position"), [("qwen3", 1), ("xlm-roberta", 3)])
def test_a_graph_that_wants_positions_gets_them_as_its_model_counts(kind, mean_position):
    vector = graph_that_takes("position_ids", {"model_type": kind, "pad_token_id": 1}).embed_query("one")

    assert vector[1] / vector[0] == pytest.approx(mean_position)


def test_a_graph_that_wants_another_input_is_refused_with_a_way_out():
    with pytest.raises(HoptraceError, match=r"needs the input task_id.*LangChain embeddings"):
        graph_that_takes("task_id", {}).embed_query(TEXT)


def test_a_model_that_cannot_be_converted_is_refused_before_its_weights_are_fetched(monkeypatch):
    Path("model").mkdir()
    Path("model/config.json").write_text('{"model_type": "modernbert"}')
    Path("model/model.safetensors").touch()
    fetched = []
    monkeypatch.setattr(encoder, "model_file", lambda *names: fetched.append(names[1]) or model_file(*names))

    with pytest.raises(HoptraceError, match=r"is a modernbert model.*Name a copy that has onnx/model\.onnx"):
        OnnxEmbedder("model").embed_query(TEXT)
    assert fetched == ["config.json"]
