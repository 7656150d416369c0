"""Asking a graph as LangChain's graph transformer leaves it in Neo4j, with each name in `id`."""

from contextlib import closing
from hashlib import md5
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_neo4j import Neo4jGraph
from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

from hoptrace import Workspace


def extracted():
    """A model gives properties to some nodes only, and some of those look like names."""
    maren = Node(id="Maren Holt", type="Person", properties={"title": "Captain"})
    tobias = Node(id="Tobias Renk", type="Person", properties={"title": "Doctor", "nickname": "Toby"})
    ropes = Node(id="Holt Ropeworks", type="Organization", properties={"market_value": "two million"})
    sails = Node(id="Renk Sails", type="Organization")
    ship = Node(id="Petrel 2", type="Ship", properties={"description": "a small steam tug"})
    towns = [Node(id=name, type="Town") for name in ("Aldmouth", "Brinsey")]
    # More towns with a `name` than are sampled, and many more with none.
    for number in range(150):
        name = "Nether" + "".join("bcdfghklmn"[int(digit)] + "a" for digit in str(number))
        towns.append(Node(id=name, type="Town", properties={"name": name} if number % 3 == 0 else {}))
    facts = [
        (maren, "FOUNDED", ropes),
        (tobias, "FOUNDED", sails),
        (maren, "BORN_IN", towns[0]),
        (tobias, "BORN_IN", towns[1]),
        (sails, "OPERATES", ship),
    ]
    return GraphDocument(
        nodes=[maren, tobias, ropes, sails, ship, *towns],
        relationships=[Relationship(source=a, type=kind, target=b) for a, kind, b in facts],
        source=Document("A history of the harbour's trades. " * 20),
    )


def write(neo4j, document, with_source):
    """What `add_graph_documents` writes, with or without its base label and source. It needs APOC."""
    with closing(Neo4jGraph(neo4j.url, "neo4j", neo4j.password, refresh_schema=False)) as graph:
        for label in {node.type for node in document.nodes}:
            graph.query(
                f"UNWIND $nodes AS row MERGE (n:{label}{':__Entity__' * with_source} {{id: row.id}})"
                " SET n += row.properties",
                {"nodes": [node.model_dump() for node in document.nodes if node.type == label]},
            )
        for edge in document.relationships:
            ends = {"a": edge.source.id, "b": edge.target.id}
            graph.query(f"MATCH (a {{id: $a}}), (b {{id: $b}}) MERGE (a)-[:{edge.type}]->(b)", ends)
        if with_source:
            text = document.source.page_content
            graph.query(
                "MERGE (d:Document {id: $id, text: $text}) WITH d"
                " MATCH (n:__Entity__) MERGE (d)-[:MENTIONS]->(n)",
                {"id": md5(text.encode(), usedforsecurity=False).hexdigest(), "text": text},
            )


@pytest.mark.parametrize("with_source", [False, True])
def test_nodes_are_found_and_called_by_their_ids(neo4j, with_source):
    write(neo4j, extracted(), with_source)
    expected = {
        "Who founded Holt Ropeworks?": "Maren Holt",
        "Which organization was founded by Maren Holt?": "Holt Ropeworks",
        "Which ship does Renk Sails operate?": "Petrel 2",
        "In which town was the founder of Renk Sails born?": "Brinsey",
    }

    with Workspace("kb", reader="none") as kb:
        kb.attach(neo4j.url)
        answers = {question: kb.ask(question).short for question in expected}

    assert answers == expected


@pytest.mark.parametrize(
    ("column", "first", "second", "expected"),
    [
        ("title", "Maren Holt,Captain", "Tobias Renk,Doctor", "Maren Holt"),
        ("nickname", "Maren,", "Tobias,Toby", "Maren"),
        ("description", "Unit 7,a team of riggers", "Unit 9,a team of smiths", "Unit 7"),
        ("title", "MarenHolt,Maren Holt", "TobiasRenk,Tobias Renk", "Maren Holt"),
        ("alias", "p_17,Maren Holt", "p_18,Tobias Renk", "Maren Holt"),
    ],
)
def test_the_values_decide_whether_an_imported_id_is_the_name(column, first, second, expected):
    people = [f"{row},Person" for row in (first, second)]
    Path("nodes.csv").write_text("\n".join([f"id:ID,{column},:LABEL", *people, "Quay Ropeworks,,Company"]))
    Path("edges.csv").write_text(f":START_ID,:TYPE,:END_ID\n{first.split(',')[0]},FOUNDED,Quay Ropeworks\n")

    with Workspace("kb", reader="none") as kb:
        kb.import_graph(["nodes.csv", "edges.csv"])

        assert kb.ask("Who founded Quay Ropeworks?").short == expected
