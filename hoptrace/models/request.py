"""One request to a LangChain chat runnable, with the options that each model inside it takes."""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from hoptrace.models.capabilities import Capabilities
from hoptrace.models.completion import Completion, OnText, read_message, read_stream
from hoptrace.models.dialect import Dialect
from hoptrace.models.replies import json_schema, outline
from hoptrace.models.runnables import ChatRunnable, Options, map_models, models_in
from hoptrace.prompts.prompt import Prompt

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig


@dataclass(frozen=True, slots=True)
class Request:
    prompt: Prompt
    form: type[BaseModel]
    dialect: Dialect
    cap: int  # on the reply and its thinking together
    thinks: bool

    def send(
        self, runnable: ChatRunnable, models: Sequence[Capabilities], on_chunk: OnText | None
    ) -> Completion:
        """`models` describes those in `runnable`, in the order of `models_in`."""
        from langchain_core.messages import HumanMessage, SystemMessage

        on_chunk, in_order = on_chunk if self.dialect.stream else None, iter(models)

        def prepare(model: Any, bound: Options) -> ChatRunnable:
            can = next(in_order)
            bound = {**bound, **_effort_option(model, bound, can.effort_to_send)}
            if _speaks_chat_completions(model, bound):
                return self._for_chat_completions(model, bound, can, on_chunk is not None)
            return self._for_other_clients(model, bound, can)

        prepared = map_models(runnable, prepare)
        messages = [SystemMessage(self._instructions(runnable, models)), HumanMessage(self.prompt.material)]
        # The tag keeps raw JSON out of a graph's stream of chat messages.
        config: RunnableConfig = {"run_name": self.prompt.agent, "tags": ["nostream"]}
        if on_chunk is None:
            return read_message(prepared.invoke(messages, config))
        return read_stream(prepared.stream(messages, config), on_chunk)

    def _instructions(self, runnable: ChatRunnable, models: Sequence[Capabilities]) -> str | list[Any]:
        """Marked for the provider's cache, if every model that may get them reads the same mark."""
        text = f"{self.prompt.instructions}\n\n{outline(self.form)}"
        if all(model.caches_marked_instructions for model in models):
            clients = {getattr(model, "_llm_type", None) for model, _ in models_in(runnable)}
            if clients == {"anthropic-chat"}:
                return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]
            if clients == {"amazon_bedrock_converse_chat"}:
                return [{"type": "text", "text": text}, {"cachePoint": {"type": "default"}}]
        return text

    def _for_chat_completions(
        self, model: Any, bound: Options, can: Capabilities, streamed: bool
    ) -> ChatRunnable:
        # Sent as `extra_body`, since the client's parser raises on a truncated reply and loses its usage.
        body = {**(model.extra_body or {}), **bound.get("extra_body", {})}
        if self.dialect.output == "json_schema" and can.profile.get("structured_output", True):
            schema = {"name": self.form.__name__, "schema": json_schema(self.form)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self.dialect.output == "json_object":
            body["response_format"] = {"type": "json_object"}
        if self.dialect.cap:
            body[self.dialect.cap] = self._cap_for(can)
        if self._wants_zero_temperature(model, bound) and can.profile.get("temperature", True):
            body["temperature"] = 0
        mode = {"stream_usage": self.dialect.stream == "with usage"} if streamed else {"stream": False}
        if streamed and model.disable_streaming is True:
            mode = {}
        prepared: ChatRunnable = model.bind(**{**bound, **mode, "extra_body": body})
        return prepared

    def _for_other_clients(self, model: Any, bound: Options, can: Capabilities) -> ChatRunnable:
        fields: dict[str, object] = {}
        if self.dialect.cap and can.cap_field:
            fields[can.cap_field] = self._cap_for(can)
        is_ollama = can.cap_field == "num_predict"  # it has no profiles, and all its models take one
        # Claude takes only one of `temperature` and `top_p`.
        is_free = can.profile.get("temperature", is_ollama) and getattr(model, "top_p", None) is None
        if is_free and self._wants_zero_temperature(model, bound):
            fields["temperature"] = 0
        if hasattr(model, "_use_responses_api") and bound.get("store", model.store) is None:
            fields["store"] = False  # the Responses API would keep the prompt, and so the documents
        if fields:
            model = model.model_copy(update=fields)
        if self.dialect.output == "json_schema" and _can_be_held_to_a_schema(model, can):
            model = _held_to(self.form, model)
        prepared: ChatRunnable = model.bind(**{name: bound[name] for name in bound.keys() - fields.keys()})
        return prepared

    def _cap_for(self, can: Capabilities) -> int:
        return min(filter(None, (self.cap, can.output_tokens, self.dialect.cap_limit)))

    def _wants_zero_temperature(self, model: Any, bound: Options) -> bool:
        """A model that thinks rejects it, or goes round in circles."""
        is_unset = bound.get("temperature", getattr(model, "temperature", 0)) is None
        return is_unset and self.dialect.temperature and not self.thinks


def _speaks_chat_completions(model: Any, bound: Options) -> bool:
    return hasattr(model, "_use_responses_api") and not model._use_responses_api(dict(bound))


def _effort_option(model: Any, bound: Options, effort: str | None) -> Options:
    if effort is None:
        return {}
    if not hasattr(model, "reasoning_effort"):  # Ollama
        return {"reasoning": False if effort == "none" else effort}
    if own := bound.get("reasoning", getattr(model, "reasoning", None)):  # the Responses API takes only one
        return {"reasoning": {**own, "effort": effort}}
    return {"reasoning_effort": effort}


def _can_be_held_to_a_schema(model: Any, can: Capabilities) -> bool:
    """If not, it is asked for JSON as text: every prompt states the reply's form.

    Claude's own JSON mode takes at most 24 optional fields. An answer has 23, and more with more tools.
    """
    if not hasattr(model, "with_structured_output"):
        return False
    method = inspect.signature(model.with_structured_output).parameters.get("method")
    if method and method.default == "json_schema":
        return bool(can.profile.get("structured_output", True))
    # The other clients force the call of a tool, which cannot be done while a model thinks.
    takes_tool = can.profile.get("tool_calling", True) and can.profile.get("tool_choice", True)
    return bool(takes_tool) and not can.is_told_to_think


def _held_to(form: type[BaseModel], model: Any) -> Any:
    """The model that `with_structured_output` sets up, without the steps after it: those raise on a reply
    that they do not expect, and both the reply and its usage are lost."""
    from langchain_core.runnables import RunnableSequence

    with suppress(NotImplementedError):
        schema = {"title": form.__name__, "description": "The reply.", **json_schema(form)}
        structured = model.with_structured_output(schema, include_raw=True)
        if (raw := getattr(getattr(structured, "first", None), "steps__", {}).get("raw")) is None:
            return structured.pick("raw")
        return raw.first if isinstance(raw, RunnableSequence) and not raw.middle else raw
    return model
