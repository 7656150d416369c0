from langchain_core.messages import ToolMessage

from examples.subgraph import build_help_desk

QUESTION = "Where was the designer of Colossus born?"


def test_the_retriever_gives_documents_that_point_into_their_sources(example):
    documents = example.as_retriever(k=2).invoke(QUESTION)

    assert len(documents) == 2 and any("Poplar" in document.page_content for document in documents)
    for document in documents:
        place = document.metadata
        assert example.text(place["document_id"])[place["start"] : place["end"]] == document.page_content


def test_the_tool_gives_a_model_the_sources_and_its_caller_the_whole_answer(example):
    tool = example.as_tool()

    reply = tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": {"question": QUESTION}})

    assert isinstance(reply, ToolMessage) and "tommy-flowers.md" in reply.content
    assert "Poplar" in reply.artifact.short and reply.artifact.witness


def test_ask_is_a_node_of_the_users_own_graph(example):
    desk = build_help_desk(example)

    known, unknown = (
        desk.invoke({"messages": [("user", q)]}) for q in (QUESTION, "Who is the king of Mars?")
    )

    assert "Poplar" in known["answer"].short and len(known["messages"]) == 2
    assert unknown["messages"][-1].text.startswith("I have passed this to a person.")
