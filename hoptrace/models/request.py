"""One request to a LangChain chat runnable, with only the options that its server accepts."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from hoptrace.models.replies import json_schema
from hoptrace.models.runnables import ChatRunnable, Options, map_models, models_in

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage
    from langchain_core.runnables import RunnableConfig

OnText = Callable[[str], object]

_CAP_FIELDS = ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens")
_ABOUT_FORMAT = re.compile(r"response.?format|json.?(schema|object|mode)|grammar|structured|\btool", re.I)
_ABOUT_CAP = re.compile(r"max.?(completion|output|new)?.?tokens", re.I)
_NUMBER = re.compile(r"(?<![\w.-])\d{3,}(?![\w-])")
_LEAST_CAP_LIMIT = 1000  # a smaller number in an error is a status or a lower bound


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    cut_off: bool
    refused: bool
    input_tokens: int  # 0 where the server reports none
    output_tokens: int  # thinking included


@dataclass(frozen=True, slots=True)
class Dialect:
    output: Literal["json_schema", "json_object", "text"] = "json_schema"
    # `max_tokens` is tried first: servers that lack `max_completion_tokens` ignore it silently.
    cap: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    cap_limit: int | None = None  # the largest cap that the server takes
    temperature: bool = True
    stream: Literal["with usage", "bare"] | None = "with usage"

    def after_rejection(self, message: str, cap: int, streamed: bool) -> "Dialect | None":
        """This dialect without the option that the server rejected; None if nothing is left to drop."""
        streamed = streamed and self.stream is not None
        if streamed and "stream_options" in message and self.stream == "with usage":
            return replace(self, stream="bare")
        if streamed and re.search(r"\bstream", message, re.I):
            return replace(self, stream=None)
        if self.temperature and "temperature" in message:
            return replace(self, temperature=False)
        if self.cap and _ABOUT_CAP.search(message):
            stated = map(int, _NUMBER.findall(message))
            if limits := [number for number in stated if _LEAST_CAP_LIMIT <= number < self._capped(cap)]:
                return replace(self, cap_limit=max(limits))
        if self.cap and self.cap in message:
            return replace(self, cap="max_completion_tokens" if self.cap == "max_tokens" else None)
        if self.output == "json_schema" and _ABOUT_FORMAT.search(message):
            return replace(self, output="json_object")
        # When the error names no option, streaming and the response format are the most likely causes.
        if streamed and not _ABOUT_FORMAT.search(message):
            return replace(self, stream=None)
        return replace(self, output="text") if self.output != "text" else None

    def can_cap(self, runnable: ChatRunnable) -> bool:
        return self.cap is not None and all(_cap_field(model) for model, _ in models_in(runnable))

    def send(
        self,
        runnable: ChatRunnable,
        agent: str,
        system: str,
        user: str,
        form: type[BaseModel],
        cap: int,
        on_text: OnText | None = None,
    ) -> Completion:
        from langchain_core.messages import HumanMessage, SystemMessage

        on_text = on_text if self.stream else None

        def prepare(model: Any, bound: Options) -> ChatRunnable:
            if _speaks_chat_completions(model):
                return self._with_openai_options(model, bound, form, self._capped(cap), on_text is not None)
            return self._with_options(model, bound, form, self._capped(cap))

        prepared = map_models(runnable, prepare)
        messages = [SystemMessage(system), HumanMessage(user)]
        # The tag keeps raw JSON out of a graph's stream of chat messages.
        config: RunnableConfig = {"run_name": agent, "tags": ["nostream"]}
        if on_text is None:
            return _completion(_message(prepared.invoke(messages, config)))
        return _completion(_gather(prepared.stream(messages, config), on_text))

    def _capped(self, cap: int) -> int:
        return min(cap, self.cap_limit or cap)

    def _with_options(self, model: Any, bound: Options, form: type[BaseModel], cap: int) -> ChatRunnable:
        if self.cap and (field := _cap_field(model)):
            model = model.model_copy(update={field: cap})
            bound = {name: value for name, value in bound.items() if name != field}
        if self.output == "json_schema" and hasattr(model, "with_structured_output"):
            with suppress(NotImplementedError):
                schema = {"title": form.__name__, "description": "The reply.", **json_schema(form)}
                model = _unparsed(model.with_structured_output(schema, include_raw=True))
        prepared: ChatRunnable = model.bind(**bound)
        return prepared

    def _with_openai_options(
        self, model: Any, bound: Options, form: type[BaseModel], cap: int, streamed: bool
    ) -> ChatRunnable:
        # Sent as `extra_body`, since the client's parser raises on a truncated reply and loses its usage.
        body = {**(model.extra_body or {}), **bound.get("extra_body", {})}
        if self.output == "json_schema":
            schema = {"name": form.__name__, "schema": json_schema(form)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self.output == "json_object":
            body["response_format"] = {"type": "json_object"}
        if self.cap:
            body[self.cap] = cap
        if self.temperature and bound.get("temperature", model.temperature) is None:
            body["temperature"] = 0
        mode = {"stream_usage": self.stream == "with usage"} if streamed else {"stream": False}
        if streamed and model.disable_streaming is True:
            mode = {}
        prepared: ChatRunnable = model.bind(**{**bound, **mode, "extra_body": body})
        return prepared


def _speaks_chat_completions(model: Any) -> bool:
    return hasattr(model, "_use_responses_api") and not model._use_responses_api({})


def _cap_field(model: object) -> str | None:
    return next((name for name in _CAP_FIELDS if name in getattr(type(model), "model_fields", ())), None)


def _unparsed(structured: Any) -> Any:
    """The model that `with_structured_output` set up, without its parser: that raises on a bad reply,
    and the usage is lost."""
    steps = getattr(getattr(structured, "first", None), "steps__", {})
    return steps["raw"] if "raw" in steps else structured.pick("raw")


def _message(output: Any) -> "AIMessage":
    from langchain_core.messages import AIMessageChunk

    return AIMessageChunk(content=output) if isinstance(output, str) else output


def _gather(chunks: Iterator[Any], on_text: OnText) -> "AIMessage":
    from langchain_core.messages import AIMessageChunk

    pieces: list[Any] = []
    text = ""
    for piece in map(_message, chunks):
        pieces.append(piece)
        arguments = "".join(call["args"] or "" for call in getattr(piece, "tool_call_chunks", ()))
        if added := arguments or piece.text:
            text += added
            on_text(text)
    whole: AIMessage = (
        pieces[0] + pieces[1:] if pieces[1:] else pieces[0] if pieces else AIMessageChunk(content="")
    )
    # Adding chunks adds their usage, but some servers repeat the running total in each one.
    totals = [usage for piece in pieces if (usage := piece.usage_metadata) and usage["input_tokens"]]
    if len(totals) > 1 and totals[0]["input_tokens"] == totals[-1]["input_tokens"]:
        whole.usage_metadata = totals[-1]
    return whole


def _completion(message: "AIMessage") -> Completion:
    keys = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")
    endings = {str(message.response_metadata.get(key)).lower() for key in keys}
    usage = message.usage_metadata
    return Completion(
        json.dumps(message.tool_calls[0]["args"]) if message.tool_calls else str(message.text),
        cut_off=bool(endings & {"length", "max_tokens"}),
        refused=bool(endings & {"content_filter", "refusal"} or message.additional_kwargs.get("refusal")),
        input_tokens=usage["input_tokens"] if usage else 0,
        # Gemini counts thinking only in the total.
        output_tokens=max(usage["output_tokens"], usage["total_tokens"] - usage["input_tokens"])
        if usage
        else 0,
    )
