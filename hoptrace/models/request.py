"""One request to a LangChain chat model, with only the options that its server accepts."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from hoptrace.models.replies import json_schema

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.runnables import RunnableConfig

_CAP_FIELDS = ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens")
_ABOUT_FORMAT = re.compile(r"response.?format|json.?(schema|object|mode)|grammar|structured|\btool", re.I)


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    cut_off: bool
    refused: bool
    input_tokens: int  # 0 where the server reports none
    output_tokens: int


@dataclass(frozen=True, slots=True)
class Dialect:
    output: Literal["json_schema", "json_object", "text"] = "json_schema"
    # `max_tokens` is tried first: servers that lack `max_completion_tokens` ignore it silently.
    cap: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    temperature: bool = True

    def after_rejection(self, message: str) -> "Dialect | None":
        """This dialect without the option that the server rejected; None if nothing is left to drop."""
        if self.temperature and "temperature" in message:
            return replace(self, temperature=False)
        if self.cap and self.cap in message:
            return replace(self, cap="max_completion_tokens" if self.cap == "max_tokens" else None)
        if self.output == "json_schema" and _ABOUT_FORMAT.search(message):
            return replace(self, output="json_object")
        # When the error names no option, the response format is the most likely cause.
        return replace(self, output="text") if self.output != "text" else None

    def can_cap(self, model: "BaseChatModel") -> bool:
        return self.cap is not None and _cap_field(model) is not None

    def send(
        self, model: "BaseChatModel", agent: str, system: str, user: str, form: type[BaseModel], cap: int
    ) -> Completion:
        from langchain_core.messages import HumanMessage, SystemMessage

        messages = [SystemMessage(system), HumanMessage(user)]
        # The tag keeps raw JSON out of a graph's stream of chat messages.
        config: RunnableConfig = {"run_name": agent, "tags": ["nostream"]}
        if hasattr(model, "root_client") and not getattr(model, "use_responses_api", False):
            body = self._openai_options(model, form, cap)
            return _completion(model.invoke(messages, config, extra_body=body, stream=False))
        if self.cap and (field := _cap_field(model)):
            model = model.model_copy(update={field: cap})
        if self.output == "json_schema":
            with suppress(NotImplementedError):
                schema = {"title": form.__name__, "description": "The reply.", **json_schema(form)}
                result: Any = model.with_structured_output(schema, include_raw=True).invoke(messages, config)
                return _completion(result["raw"])
        return _completion(model.invoke(messages, config))

    def _openai_options(self, model: "BaseChatModel", form: type[BaseModel], cap: int) -> dict[str, Any]:
        # Sent as `extra_body`, since the client's parser raises on a truncated reply and loses its usage.
        body = dict(getattr(model, "extra_body", None) or {})
        if self.output == "json_schema":
            schema = {"name": form.__name__, "schema": json_schema(form)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self.output == "json_object":
            body["response_format"] = {"type": "json_object"}
        if self.cap:
            body[self.cap] = cap
        if self.temperature and getattr(model, "temperature", None) is None:
            body["temperature"] = 0
        return body


def _cap_field(model: "BaseChatModel") -> str | None:
    return next((name for name in _CAP_FIELDS if name in type(model).model_fields), None)


def _completion(message: "AIMessage") -> Completion:
    metadata = message.response_metadata
    ending = str(metadata.get("finish_reason") or metadata.get("stop_reason") or metadata.get("done_reason"))
    usage = message.usage_metadata
    return Completion(
        json.dumps(message.tool_calls[0]["args"]) if message.tool_calls else str(message.text),
        cut_off=ending.lower() in ("length", "max_tokens"),
        refused=ending in ("content_filter", "refusal") or bool(message.additional_kwargs.get("refusal")),
        input_tokens=usage["input_tokens"] if usage else 0,
        output_tokens=usage["output_tokens"] if usage else 0,
    )
