"""The state of the subgraph that answers one question from a graph."""

from typing import Annotated

from typing_extensions import TypedDict

from hoptrace.domain.answers import Attempt, Hop
from hoptrace.domain.moves import Result
from hoptrace.domain.plans import Anchor, Interface, Query, Route, Subplan
from hoptrace.state.channels import Last


class QueryInput(TypedDict):
    question: str
    route: Route  # how it first enters the graph
    as_of: str | None
    near: list[str]  # ids of the passages that a search found for it


class QueryState(QueryInput):
    anchors: Annotated[list[Anchor], Last]
    results: Annotated[list[Result], Last]
    interface: Annotated[Interface, Last]
    plans: Annotated[list[Subplan], Last]  # those still to run; the first is running
    plannings: int
    failures: list[str]
    hops: Annotated[list[Hop], Last]
    query: Annotated[Query | None, Last]
    attempts: Annotated[list[Attempt], Last]
    last_try: Annotated[Hop | None, Last]  # the rows of a query that ran, but found none or too many
