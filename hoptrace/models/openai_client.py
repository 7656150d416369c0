"""The client for OpenAI-compatible servers. Slow to import, so `connect` imports it lazily."""

from typing import Any

from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI

from hoptrace.models.service_errors import ClassifiedError, diagnose


class RedactingChatOpenAI(ChatOpenAI):
    """Redacts the API key from errors at the source: some servers echo it, and tracing would record it."""

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        try:
            return super()._generate(*args, **kwargs)
        except Exception as error:
            raise ClassifiedError(diagnose(error, self)) from None
