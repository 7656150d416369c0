from pathlib import Path

import pytest

from hoptrace.domain.errors import InputError
from hoptrace.domain.imports import Node, Relationship, Triple
from hoptrace.ingest.graph_files.files import read_graph_files


def read(*texts):
    paths = [Path(f"file{number}.txt") for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-16")
    return read_graph_files(paths)


def held(graph, kind):
    return [item for file in graph for item in getattr(file, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "Zoë\tfounded\tAcme, Inc\n",
        'My export\n\nSubject;Relation;Object;\nZoë;founded;"Acme, Inc";\n;;;\n',
        'head,tail,relation\r\nZoë,"Acme, Inc",founded',
        "Zoë|founded|Acme,\xa0Inc\n",
        "```tsv\nZoë\tfounded\tAcme, Inc\n```\n",
        '{"Subject": "Zoë", "predicate": "founded", "object": "Acme, Inc"}\n',
    ],
)
def test_triples_are_the_same_however_they_were_saved(text):
    assert held(read(text), "triples") == [Triple("Zoë", "founded", "Acme, Inc")]


def test_a_bare_quote_in_a_tab_separated_name_is_text():
    triples = held(read('"Weird Al" Yankovic\tin\tUHF\nAda\twrote\tNotes\n'), "triples")
    assert [triple.subject for triple in triples] == ['"Weird Al" Yankovic', "Ada"]


def test_typed_headers_arrays_labels_and_id_spaces():
    graph = read(
        ":START_ID(P),:TYPE,:END_ID(M),roles:string[],x:IGNORE\n1,ACTED_IN,1,Neo;Tom,x\n",
        "key:ID(P),:LABEL,born:int,alive:boolean\n1,Person;Actor,1 964.0,TRUE\n",
        ":ID(M),:LABEL,score:float,released:int\n1,Movie,8.7,\n",
    )
    assert held(graph, "nodes") == [
        Node("P:1", ("Person", "Actor"), {"key": "1", "born": 1964, "alive": True}),
        Node("M:1", ("Movie",), {"score": 8.7}),
    ]
    assert held(graph, "relationships") == [Relationship("P:1", "ACTED_IN", "M:1", {"roles": ("Neo", "Tom")})]


def test_plain_headers_get_their_types_from_the_values():
    graph = read("ID,Label,title,year,zip\na,Movie,1917,2019,01234\n", "Source,Type,Target\na,LIKES,a\n")
    assert held(graph, "nodes") == [Node("a", ("Movie",), {"title": "1917", "year": 2019, "zip": "01234"})]
    assert held(graph, "relationships") == [Relationship("a", "LIKES", "a")]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["id,label\na,X\n", "source,type,target\na,R,b\n"], "file1.txt, line 2: no node has the id 'b'"),
        (["id,label\na,X\n\na,Y\n"], "line 4: duplicate id 'a', first used in .*line 2"),
        ([":ID,born:int\na,1.000\n"], "line 2: born is '1.000', but must be a whole number"),
        ([":ID,born:itn\na,1\n"], "line 1: .*unknown type"),
        (["a\tr\tb\nc\tr\n"], "line 2: the triple has no object"),
        (["subject,relation,object\na,r,b, Inc\n"], "line 2: 4 values for 3 columns"),
        (["source,target\na,b\n"], "line 1: .*no column for the type"),
        (["subject,relation,object\n"], "empty"),
    ],
)
def test_a_fault_names_its_file_and_line(texts, message):
    with pytest.raises(InputError, match=message):
        read(*texts)


def test_the_public_graphs_load_whole(shared_data):
    names = [
        "movies/relationships.csv",
        "movies/nodes.csv",
        "metaqa/triples.tsv",
        "musique_openie/triples.jsonl",
    ]
    graph = read_graph_files([shared_data / name for name in names])
    counts = [(len(file.triples), len(file.nodes), len(file.relationships)) for file in graph]
    assert counts == [(0, 0, 253), (0, 171, 0), (133_582, 0, 0), (17_234, 0, 0)]
    assert all(triple.passage for triple in graph[3].triples)


@pytest.mark.parametrize(
    "text",
    [
        "entity1,relationship,entity2\nAda,wrote,Notes\n",
        "Node A;Link;Node B\nAda;wrote;Notes\n",
        "source_entity,target_entity,relation_type\nAda,Notes,wrote\n",
        "person,relation,work\nAda,wrote,Notes\n",
        "e1\te2\trel\nAda\tNotes\twrote\n",
    ],
)
def test_a_header_in_other_words_is_no_fact(text):
    assert held(read(text), "triples") == [Triple("Ada", "wrote", "Notes")]


@pytest.mark.parametrize(
    "first", ["Ada,type,Person", "Apollo 11,followed_by,Apollo 12", "Ada,related_to,Bob"]
)
def test_a_first_fact_is_no_header(first):
    assert len(held(read(f"{first}\nCy,wrote,Notes\n"), "triples")) == 2


def test_a_first_row_unlike_all_the_others_is_asked_about():
    with pytest.raises(InputError, match=r"line 1: .*may be a header"):
        read("Wer,Beziehung,Wen\n" + "".join(f"p{n},kennt,q{n}\n" for n in range(5)))
