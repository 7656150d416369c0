"""Models named PROVIDER:NAME, which LangChain's `init_chat_model` makes with the provider's own client."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec

from pydantic import SecretStr, ValidationError

from hoptrace.domain.errors import ModelError, UsageError
from hoptrace.models.reply_bounds import bounding_hooks
from hoptrace.models.runnables import ChatRunnable
from hoptrace.models.service_errors import without_keys


@dataclass(frozen=True)
class Provider:
    extra: str
    package: str
    priced_as: str | None  # its id in `genai-prices`
    variables: str  # those of its client that `.env` may set


OLLAMA_CONTEXT = 16_384  # its default is shorter than a batch

PROVIDERS = {
    "anthropic": Provider(
        "anthropic",
        "langchain_anthropic",
        "anthropic",
        "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_API_URL",
    ),
    "azure_openai": Provider(
        "azure",
        "langchain_openai",
        None,
        "AZURE_OPENAI_API_KEY AZURE_OPENAI_AD_TOKEN AZURE_OPENAI_ENDPOINT OPENAI_API_VERSION",
    ),
    "bedrock_converse": Provider(
        "bedrock",
        "langchain_aws",
        "aws",
        "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK AWS_PROFILE"
        " AWS_REGION AWS_DEFAULT_REGION AWS_ENDPOINT_URL AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    ),
    "google_genai": Provider(
        "google",
        "langchain_google_genai",
        "google",
        "GOOGLE_API_KEY GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL GOOGLE_GENAI_USE_VERTEXAI GOOGLE_CLOUD_PROJECT"
        " GOOGLE_CLOUD_LOCATION GOOGLE_APPLICATION_CREDENTIALS GOOGLE_VERTEX_BASE_URL",
    ),
    "ollama": Provider("ollama", "langchain_ollama", None, "OLLAMA_HOST OLLAMA_API_KEY"),
}


def provider_of(name: str) -> Provider | None:
    """None for a name such as `qwen3:8b`, which is left whole for an OpenAI-compatible server."""
    prefix, colon, _ = name.partition(":")
    return PROVIDERS.get(prefix) if colon else None


def variables_for(name: str, variables: Mapping[str, SecretStr]) -> dict[str, SecretStr]:
    """Those that this model's provider reads."""
    wanted = provider.variables.split() if (provider := provider_of(name)) else ()
    return {variable: value for variable, value in variables.items() if variable in wanted}


def model_maker(
    name: str, provider: Provider, timeout: float, context: int | None, from_file: Mapping[str, SecretStr]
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
    return partial(_make, name, timeout, context, variables_for(name, from_file))


def _options(name: str, timeout: float, context: int | None) -> dict[str, object]:
    """No client retries, since the gateway does, within the budget. Each hangs up on an endless reply,
    except Bedrock's, which takes no hook for that."""
    prefix, _, served = name.partition(":")
    bounded = {"event_hooks": bounding_hooks(timeout), "timeout": timeout}
    if prefix == "bedrock_converse":
        return {"max_retries": 0, "timeout": math.ceil(timeout)}
    if prefix == "google_genai":
        return {"max_retries": 1, "timeout": timeout, "client_args": bounded}  # it counts the first try
    if prefix == "ollama":
        from hoptrace.models.ollama_requests import without_truncation

        client = {**bounded, "auth": without_truncation}
        return {"num_ctx": context or OLLAMA_CONTEXT, "sync_client_kwargs": client}
    library = import_module("anthropic" if prefix == "anthropic" else "openai")
    options = {"max_retries": 0, "timeout": timeout, "http_client": library.DefaultHttpxClient(**bounded)}
    return options if prefix == "anthropic" else {**options, "azure_deployment": served}


def _make(name: str, timeout: float, context: int | None, from_file: Mapping[str, SecretStr]) -> ChatRunnable:
    from langchain.chat_models import init_chat_model

    # Each client has its own rules for which of its variables wins, so it is left to read them.
    for variable, value in from_file.items():
        os.environ.setdefault(variable, value.get_secret_value())
    options = _options(name, timeout, context)
    try:
        model: ChatRunnable = init_chat_model(name, **options)  # type: ignore[call-overload]
    except Exception as error:  # each provider has errors of its own
        # A validation error's full text quotes its input, which holds the key.
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
        cause = " ".join(without_keys(cause).split()).removeprefix("Value error, ").rstrip(".")
        raise ModelError(f"The model {name} is not set up: {cause}.") from None
    return model
