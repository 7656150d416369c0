"""What a chat model can do, from LangChain's profile of it and from the options that it was given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hoptrace.domain.errors import UsageError
from hoptrace.models.runnables import Options

_CAP_FIELDS = ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens")


@dataclass(frozen=True, slots=True)
class Capabilities:
    """None stands for what nothing states, as on a local server."""

    profile: Mapping[str, Any]
    is_at_its_provider: bool  # behind another address, a name with a profile may be any model
    context_tokens: int | None
    cap_field: str | None  # the client's name for the cap on a reply
    effort_to_send: str | None  # the `reasoning_effort` setting, if this model takes one
    is_told_to_think: bool  # by an effort, its own default included, or by a `thinking` option
    thinks: bool | None
    thinking_budget: int  # one that its owner set; the cap must be above it

    @property
    def output_tokens(self) -> int | None:
        return self.profile.get("max_output_tokens")

    @property
    def caches_marked_instructions(self) -> bool:
        explicit = (self.profile.get("cache") or {}).get("explicit")
        return isinstance(explicit, Mapping) and "system" in explicit.get("targets", ())


def capabilities_of(model: Any, bound: Options, name: str, effort: str | None) -> Capabilities:
    def option(key: str) -> Any:
        return bound.get(key, getattr(model, key, None))

    profile = getattr(model, "profile", None) or {}
    fields = getattr(type(model), "model_fields", {})
    levels = profile.get("reasoning_effort_levels") or ()
    if effort and levels and effort not in levels:
        raise UsageError(
            f"The model {name} has no reasoning effort {effort}.",
            f"Set HOPTRACE_REASONING_EFFORT to one of {', '.join(levels)}.",
            public=f"The model {name} does not have the reasoning effort that is set.",
        )
    takes_effort = bool(levels) if profile else "reasoning_effort" in fields or "reasoning" in fields
    to_send = effort if takes_effort else None
    in_force = to_send or _own_effort(option("reasoning_effort"), option("reasoning"))
    in_force = in_force or profile.get("reasoning_effort_default")
    thinking = option("thinking") or (option("additional_model_request_fields") or {}).get("thinking") or {}
    is_off = in_force == "none" or thinking.get("type") == "disabled"
    is_told = not is_off and bool(in_force or thinking)
    # For Nova at this effort, langchain-aws leaves the cap out of the request.
    loses_cap = in_force == "high" and "amazon.nova-2" in str(option("model_id"))
    return Capabilities(
        profile,
        is_at_its_provider=bool(profile) and not (option("openai_api_base") or option("azure_endpoint")),
        context_tokens=option("num_ctx") or profile.get("max_input_tokens"),
        cap_field=None if loses_cap else next((field for field in _CAP_FIELDS if field in fields), None),
        effort_to_send=to_send,
        is_told_to_think=is_told,
        thinks=False if is_off else is_told or profile.get("reasoning_output"),
        thinking_budget=thinking.get("budget_tokens", 0),
    )


def _own_effort(effort: str | None, reasoning: object) -> str | None:
    if isinstance(reasoning, Mapping):  # the Responses API's
        return reasoning.get("effort") or effort
    if isinstance(reasoning, bool):  # Ollama's
        return "medium" if reasoning else "none"
    return reasoning if isinstance(reasoning, str) else effort
