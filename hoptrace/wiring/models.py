"""Makes models from settings. These functions touch no store, so a worker can run them too."""

from functools import partial
from typing import TYPE_CHECKING

from hoptrace.agents.construction.extractor import ChatExtractor
from hoptrace.models.chat import Chat, ReplyCache, connect
from hoptrace.models.embedder import Embedder, LangChainEmbedder, OnnxEmbedder
from hoptrace.models.names import name_of
from hoptrace.models.prices import Price, listed_price, provider_price
from hoptrace.models.providers import model_maker, provider_of
from hoptrace.models.reply_bounds import bounding_hooks
from hoptrace.models.runnables import ChatRunnable
from hoptrace.settings import NO_MODEL, Settings

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

OPENAI = "openai:"


def make_embedder(settings: Settings, name: str, supplied: "Embeddings | None") -> Embedder:
    if supplied is not None:
        return LangChainEmbedder(supplied, name_of(supplied), settings.timeout)
    if not name.startswith(OPENAI):
        return OnnxEmbedder(name)
    from langchain_openai import OpenAIEmbeddings
    from openai import DefaultHttpxClient

    hosted = OpenAIEmbeddings(
        model=name.removeprefix(OPENAI),
        base_url=settings.base_url,
        api_key=settings.api_key or (lambda: "none"),
        timeout=settings.timeout,
        http_client=DefaultHttpxClient(event_hooks=bounding_hooks(settings.timeout)),
        check_embedding_ctx_length=False,  # its tokenizer downloads tables
    )
    return LangChainEmbedder(hosted, name, settings.timeout)


def make_chat(
    settings: Settings, name: str | None, supplied: "ChatRunnable | None", cache: ReplyCache
) -> Chat | None:
    if (name := name if supplied is None else name_of(supplied)) is None or name == NO_MODEL:
        return None
    given = (
        Price(*settings.price) if settings.price and settings.index_model in (None, NO_MODEL, name) else None
    )
    chat = partial(Chat, name=name, cache=cache, timeout=settings.timeout, effort=settings.reasoning_effort)
    if supplied is not None:
        return chat(supplied, price=given)
    if provider := provider_of(name):
        return chat(
            model_maker(
                name, provider, settings.timeout, settings.context_tokens, settings.provider_variables
            ),
            price=given or provider_price(name.partition(":")[2], provider.priced_as),
        )
    served = name.removeprefix(OPENAI)
    key = settings.api_key.get_secret_value() if settings.api_key else None
    model = partial(connect, served, settings.base_url, key, settings.timeout)
    return chat(model, price=given or listed_price(served, settings.base_url))


def make_extractor(
    settings: Settings, name: str, supplied: "ChatRunnable | None", cache: ReplyCache
) -> ChatExtractor:
    chat = make_chat(settings, name, supplied, cache)
    assert chat is not None  # it has a name
    return ChatExtractor(chat, settings.examples, settings.consensus)
