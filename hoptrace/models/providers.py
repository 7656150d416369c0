"""Models named PROVIDER:NAME, which LangChain's `init_chat_model` makes with the provider's own client."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from importlib.util import find_spec

from pydantic import ValidationError

from hoptrace.domain.errors import ModelError, UsageError
from hoptrace.models.reply_bounds import bounding_hooks
from hoptrace.models.runnables import ChatRunnable
from hoptrace.models.service_errors import without_keys


@dataclass(frozen=True)
class Provider:
    extra: str
    package: str
    priced_as: str | None = None  # its id in `genai-prices`
    options: Mapping[str, object] = field(default_factory=dict)


_NO_RETRIES = {"max_retries": 0}  # the gateway retries, within the budget

PROVIDERS = {
    "anthropic": Provider("anthropic", "langchain_anthropic", "anthropic", _NO_RETRIES),
    "azure_openai": Provider("azure", "langchain_openai", None, _NO_RETRIES),
    "bedrock_converse": Provider("bedrock", "langchain_aws", "aws"),
    "google_genai": Provider("google", "langchain_google_genai", "google"),
    # Ollama's default context is shorter than a batch, and it cuts a longer prompt silently.
    "ollama": Provider("ollama", "langchain_ollama", None, {"temperature": 0, "num_ctx": 16384}),
}


def provider_of(name: str) -> Provider | None:
    """None for a name such as `qwen3:8b`, which is left whole for an OpenAI-compatible server."""
    prefix, colon, _ = name.partition(":")
    return PROVIDERS.get(prefix) if colon else None


def model_maker(
    name: str, provider: Provider, timeout: float, context: int | None
) -> Callable[[], ChatRunnable]:
    """Checks now that the model can be made, and puts off the slow imports."""
    if not name.partition(":")[2].strip():
        raise UsageError(f"{name} names a provider but no model. Write {name.strip()}NAME.")
    if not all(map(find_spec, ("langchain", provider.package))):
        raise UsageError(
            f"The model {name} needs an extra:",
            f'pip install ".[{provider.extra}]".',
            public=f"The model {name} needs an extra.",
        )
    longer = {"num_ctx": context} if context and "num_ctx" in provider.options else {}
    return partial(_make, name, {**provider.options, **longer}, timeout)


def _bounded_client(prefix: str, timeout: float) -> dict[str, object]:
    """Options that hang up on an endless reply, for the providers whose HTTP client can be given."""
    client = {"event_hooks": bounding_hooks(timeout), "timeout": timeout}
    if library := {"anthropic": "anthropic", "azure_openai": "openai"}.get(prefix):
        return {"http_client": import_module(library).DefaultHttpxClient(**client)}
    return {"sync_client_kwargs": client} if prefix == "ollama" else {}


def _make(name: str, options: dict[str, object], timeout: float) -> ChatRunnable:
    from langchain.chat_models import init_chat_model

    prefix, _, served = name.partition(":")
    options = {**options, **_bounded_client(prefix, timeout)}
    if prefix == "azure_openai":
        options["azure_deployment"] = served
    try:
        model: ChatRunnable = init_chat_model(name, **options)  # type: ignore[call-overload]
    except Exception as error:  # each provider has errors of its own
        # A validation error's full text quotes its input, which holds the key.
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
        cause = " ".join(without_keys(cause).split()).removeprefix("Value error, ").rstrip(".")
        raise ModelError(f"The model {name} is not set up: {cause}.") from None
    return model
