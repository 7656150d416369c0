"""Three documents that answer one question differently, so that an answer shows which were used."""

from langchain_core.documents import Document

from hoptrace import Workspace

QUESTION = "Who signed the lease?"
TEXTS = {
    "east": "The lease was signed by Zoë Marsh. 🖋 It runs for ten years.",
    "north": "The lease was signed by Anton Reeve.",
    "west": "The lease was signed by Petra Lund.",
}
# Each filter, and the one document that it leaves.
FILTERS = [
    ({"documents": ["north"]}, "north"),
    ({"where": {"office": "west"}}, "west"),
    ({"documents": ["east", "north"], "where": {"office": ["east", "west"]}}, "east"),
]


def index_leases(folder):
    with Workspace(folder) as kb:
        kb.index([Document(text, id=name, metadata={"office": name}) for name, text in TEXTS.items()])
    return folder
