"""A LangChain tool of the user's own."""

import asyncio
import json
import re
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_jsonable_python

from hoptrace.domain.answers import Hop
from hoptrace.domain.errors import UsageError
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.models.budget import POLL_SECONDS, raise_if_cancelled
from hoptrace.models.service_errors import without_keys
from hoptrace.tools.library import Library, WrongMove
from hoptrace.tools.tool import Tool

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

LONGEST_ROW = 1000  # characters of text
MOST_OUTPUT = 1_000_000  # characters; a thread keeps it


class OwnTool(Tool):
    def __init__(self, tool: "BaseTool", timeout: float) -> None:
        from langchain_core.tools import BaseTool
        from langchain_core.utils.function_calling import convert_to_json_schema

        if not isinstance(tool, BaseTool):
            raise UsageError(f"tools takes LangChain tools, and {tool!r} is none. Wrap a function in @tool.")
        schema: dict[str, Any] = {"properties": {}} | {
            key: value for key, value in convert_to_json_schema(tool).items() if key != "description"
        }
        if not re.fullmatch(r"[\w.-]+", tool.name) or "move" in schema["properties"]:
            raise UsageError(f"The tool {tool.name!r} needs a name of one word, and no argument named move.")

        class Arguments(BaseModel):
            """The tool checks them itself."""

            model_config = ConfigDict(extra="allow")

            @classmethod
            def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
                return schema

        self.name, self.description, self.Arguments = tool.name, " ".join(tool.description.split()), Arguments
        self._tool, self._timeout = tool, timeout

    def is_open(self, library: Library) -> bool:
        return True

    def run(self, arguments: BaseModel, library: Library, room: int) -> Observation:
        given = arguments.model_dump()
        try:
            rows = self.call(given)
        except WrongMove as failure:  # its words are not for every reader
            return Observation(left_out=(LeftOut(f"The tool {self.name} failed.", str(failure)),))
        hop = Hop(f"{self.name} {json.dumps(given, ensure_ascii=False)}", "", given, rows, move=self.name)
        heading = f"what the tool {hop.description} gave"
        return Observation(results=(Result((hop,), "list", heading=heading, source=self.name),))

    def call(self, arguments: Mapping[str, Json]) -> list[Row]:
        """On a thread of its own, which is left behind when the run is cancelled or the time is up."""
        from langgraph.errors import GraphBubbleUp

        outcome: Future[Any] = Future()

        def work() -> None:
            try:
                if getattr(self._tool, "func", True) is None:  # it has only a coroutine, as MCP tools do
                    outcome.set_result(asyncio.run(self._tool.ainvoke(_as_call(self.name, arguments))))
                else:
                    outcome.set_result(self._tool.invoke(_as_call(self.name, arguments)))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
        deadline = time.monotonic() + self._timeout
        while not wait([outcome], POLL_SECONDS).done:
            raise_if_cancelled()
            if time.monotonic() > deadline:
                raise WrongMove(f"It gave nothing in {self._timeout:g} seconds.")
        try:
            message = outcome.result()
        except GraphBubbleUp:  # such as an interrupt, which asks a person first
            raise
        except Exception as error:
            raise_if_cancelled()
            raise WrongMove(without_keys(f"{type(error).__name__}: {error}")) from None
        text = str(getattr(message, "text", message))
        if getattr(message, "status", None) == "error":  # the tool handled its own error
            raise WrongMove(without_keys(text))
        if len(text) > MOST_OUTPUT:
            raise WrongMove(f"It gave {len(text):,} characters, and the limit is {MOST_OUTPUT:,}.")
        return _rows(text.encode("utf-8", "replace").decode())


def _as_call(name: str, arguments: Mapping[str, Json]) -> dict[str, Json]:
    """Called so, a tool gives a message, which says whether it failed."""
    return {"type": "tool_call", "id": name, "name": name, "args": dict(arguments)}


def _rows(text: str) -> list[Row]:
    """A list of records is a table. Anything else is a row for each line."""
    try:
        value = to_jsonable_python(json.loads(text), inf_nan_mode="strings")
    except ValueError:
        value = None
    records: Sequence[Json] = value if isinstance(value, list) else [value]
    if all(isinstance(record, dict) and record for record in records):
        columns = dict.fromkeys(name for record in records for name in record)
        return [columns | record for record in records]
    lines = filter(str.strip, text.splitlines())
    return [
        {"text": line[at : at + LONGEST_ROW]} for line in lines for at in range(0, len(line), LONGEST_ROW)
    ]
