"""Settings: from arguments, then `HOPTRACE_*` variables, then `.env`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, TypedDict

from dotenv import dotenv_values
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    SecretStr,
    ValidationError,
    field_validator,
)

from hoptrace.domain.errors import UsageError
from hoptrace.domain.schema import NewTypes
from hoptrace.models.providers import PROVIDERS

# Settings whose variables mean what they mean elsewhere.
STANDARD_VARIABLES = {"base_url": "OPENAI_BASE_URL", "api_key": "OPENAI_API_KEY"}
STANDARD_VARIABLES |= {
    f"neo4j_{n}": f"NEO4J_{n.upper()}" for n in ("uri", "username", "password", "database")
}
# For `index_model`, `reader` and `reranker`: do without one.
NO_MODEL = "none"

ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str | None = None
    instructions: str | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None
    # No setting: what only `.env` holds of the variables that the other providers' clients read.
    provider_variables: dict[str, SecretStr] = {}
    reasoning_effort: ReasoningEffort | None = None
    timeout: float = Field(300, gt=0)
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    reader: str = "deepset/tinyroberta-squad2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    query_seconds: float = Field(10, gt=0)
    query_rows: int = Field(1000, gt=0)
    query_result_mb: float = Field(32, gt=0)
    query_memory_mb: float = Field(1536, ge=128)
    passes: int = Field(5, ge=1, le=20)
    context_tokens: int | None = Field(None, ge=4096)
    sweep_tokens: int = Field(200_000, ge=1)
    repairs: int = Field(5, ge=0, le=20)

    tenant: str | None = None
    # The workspace remembers these two, so None leaves one as it is.
    graph_store: str | None = None
    vector_store: str | None = None
    thread_store: SecretStr | None = None
    neo4j_uri: str | None = None
    neo4j_username: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_database: str | None = None
    ray: str | None = None

    communities: Literal["leiden", "dual"] | None = None  # the workspace remembers it
    rebuild_share: float = Field(0.2, ge=0)
    summaries: Literal["lazy", "eager"] = "lazy"

    # Past these, `status` warns.
    warn_stale_days: float = Field(30, ge=0)
    warn_low_confidence: float = Field(0.05, ge=0, le=1)
    warn_seconds: float = Field(5, ge=0)
    warn_cost: float = Field(0.5, ge=0)

    index_model: str | None = None
    price: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    max_tokens: int | None = Field(None, ge=0)
    max_cost: float | None = Field(None, ge=0, allow_inf_nan=False)
    concurrency: int = Field(4, ge=1, le=256)
    batch_tokens: int = Field(3000, ge=1)
    examples: bool = True
    consensus: bool = False
    # The workspace remembers these, so None leaves one as it is.
    seed: str | Path | None = Field(None, alias="schema")  # pydantic keeps that name for itself
    new_types: NewTypes | None = None
    type_confidence: float | None = Field(None, ge=0, le=1)
    type_support: int | None = Field(None, ge=1)
    min_confidence: float | None = Field(None, ge=0, le=1)
    min_mentions: int | None = Field(None, ge=1)
    drop_isolated: bool | None = None

    @field_validator("price", mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if isinstance(value, str) and value.count(",") != 1:
            raise ValueError("give IN,OUT in US dollars for a million tokens, such as 0.15,0.60")
        return value.split(",") if isinstance(value, str) else value


class SettingKeywords(TypedDict, total=False):
    """For editors and type checkers. None leaves a setting to its variable or its default."""

    instructions: str | None
    base_url: str | None
    api_key: str | None
    reasoning_effort: ReasoningEffort | None
    timeout: float | None
    reader: str | None
    reranker: str | None
    query_seconds: float | None
    query_rows: int | None
    query_result_mb: float | None
    query_memory_mb: float | None
    passes: int | None
    context_tokens: int | None
    sweep_tokens: int | None
    repairs: int | None
    graph_store: str | None
    vector_store: str | None
    thread_store: str | None
    neo4j_uri: str | None
    neo4j_username: str | None
    neo4j_password: str | None
    neo4j_database: str | None
    ray: str | None
    communities: Literal["leiden", "dual"] | None
    rebuild_share: float | None
    summaries: Literal["lazy", "eager"] | None
    warn_stale_days: float | None
    warn_low_confidence: float | None
    warn_seconds: float | None
    warn_cost: float | None
    price: tuple[float, float] | str | None
    max_tokens: int | None
    max_cost: float | None
    concurrency: int | None
    batch_tokens: int | None
    examples: bool | None
    consensus: bool | None
    schema: str | Path | None
    new_types: NewTypes | None
    type_confidence: float | None
    type_support: int | None
    min_confidence: float | None
    min_mentions: int | None
    drop_isolated: bool | None


# As users write them.
NAMES = [field.alias or name for name, field in Settings.model_fields.items() if name != "provider_variables"]


def variable_of(name: str) -> str:
    return STANDARD_VARIABLES.get(name, f"HOPTRACE_{name.upper()}")


def environment() -> dict[str, str]:
    try:
        from_file = dotenv_values(".env", encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot read .env: {error}. Save it as UTF-8.") from error
    # LangSmith reads its variables itself.
    for name, value in from_file.items():
        if name.startswith("LANGSMITH_") and value:
            os.environ.setdefault(name, value)
    return {name: value for name, value in (from_file | os.environ).items() if value}


def default_workspace() -> Path:
    return Path(environment().get("HOPTRACE_WORKSPACE", ".hoptrace")).expanduser()


def load_settings(given: Mapping[str, object]) -> Settings:
    variables = environment()
    values: dict[str, object] = {
        name: variables[variable_of(name)] for name in NAMES if variable_of(name) in variables
    }
    values["provider_variables"] = {
        name: variables[name]
        for provider in PROVIDERS.values()
        for name in provider.variables.split()
        if name in variables and name not in os.environ
    }
    try:
        return Settings.model_validate(
            values | {name: value for name, value in given.items() if value is not None}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            raise UsageError(f"There is no setting {name}. There are: {', '.join(NAMES)}.") from None
        raise UsageError(f"The setting {name} ({variable_of(name)}) is wrong: {problem['msg']}.") from None
