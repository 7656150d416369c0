"""The client for OpenAI-compatible servers. Slow to import, so only `connect` does."""

from typing import Any

from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI

from hoptrace.models.service_errors import Diagnosed, diagnose


class DiscreetChatOpenAI(ChatOpenAI):
    """Some servers echo the key in an error, and a trace records errors before we see them."""

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        try:
            return super()._generate(*args, **kwargs)
        except Exception as error:
            raise Diagnosed(diagnose(error, self)) from None
