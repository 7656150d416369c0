"""Makes models from settings. These functions touch no store, so a worker can run them too."""

from functools import partial
from typing import TYPE_CHECKING

from hoptrace.agents.construction.extractor import ChatExtractor
from hoptrace.models.chat import Chat, ReplyCache, connect
from hoptrace.models.embedder import Embedder, LangChainEmbedder, OnnxEmbedder
from hoptrace.models.prices import Price, listed_price
from hoptrace.settings import NO_MODEL, Settings

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel

HOSTED_EMBEDDER = "openai:"


def make_embedder(settings: Settings, name: str, supplied: "Embeddings | None") -> Embedder:
    if supplied is not None:
        return LangChainEmbedder(supplied, _name_of(supplied))
    if not name.startswith(HOSTED_EMBEDDER):
        return OnnxEmbedder(name)
    from langchain_openai import OpenAIEmbeddings

    hosted = OpenAIEmbeddings(
        model=name.removeprefix(HOSTED_EMBEDDER),
        base_url=settings.base_url,
        api_key=settings.api_key or (lambda: "none"),
        timeout=settings.timeout,
        check_embedding_ctx_length=False,  # its tokenizer downloads tables
    )
    return LangChainEmbedder(hosted, name)


def make_chat(
    settings: Settings, name: str | None, supplied: "BaseChatModel | None", cache: ReplyCache
) -> Chat | None:
    if (name := name if supplied is None else _name_of(supplied)) is None:
        return None
    if settings.price and settings.index_model in (None, NO_MODEL, name):
        price: Price | None = Price(*settings.price)
    else:
        price = listed_price(name, settings.base_url) if supplied is None else None
    key = settings.api_key.get_secret_value() if settings.api_key else None
    model = supplied or partial(connect, name, settings.base_url, key, settings.timeout)
    return Chat(model, name, cache, price)


def make_extractor(
    settings: Settings, name: str, supplied: "BaseChatModel | None", cache: ReplyCache
) -> ChatExtractor:
    chat = make_chat(settings, name, supplied, cache)
    assert chat is not None  # it has a name
    return ChatExtractor(chat, settings.examples, settings.consensus)


def _name_of(supplied: object) -> str:
    model = getattr(supplied, "model_name", None) or getattr(supplied, "model", None)
    return model if isinstance(model, str) else type(supplied).__name__
