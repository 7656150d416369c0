"""Serves a Workspace of your own, with an agent of your own. Run `langgraph dev` in this folder."""

import re

from hoptrace import AgentRequest, Workspace


def judge(request: AgentRequest) -> dict[str, object]:
    """A house rule: what rests on a draft is not answered."""
    if re.search(r"\bDRAFT\b", request.material):
        return {"sufficient": False, "missing": "Only a draft says so."}
    return {"sufficient": True}


workspace = Workspace("kb", agents={"judge": judge})

add = workspace.served_graph("index")
ask = workspace.served_graph("ask")
