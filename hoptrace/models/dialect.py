"""The options that a server accepts, where no profile can say: they are learnt from its rejections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hoptrace.models.capabilities import Capabilities

_ABOUT_FORMAT = re.compile(r"response.?format|json.?(schema|object|mode)|grammar|structured|\btool", re.I)
_ABOUT_CAP = re.compile(r"max(imum)?.?(completion|output|new)?.?tokens", re.I)
_NUMBER = re.compile(r"(?<![\w.-])\d{3,}(?![\w-])")
_LEAST_CAP_LIMIT = 1000  # a smaller number in an error is a status or a lower bound


@dataclass(frozen=True, slots=True)
class Dialect:
    output: Literal["json_schema", "json_object", "text"] = "json_schema"
    cap: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    cap_limit: int | None = None  # the largest cap that the server takes
    temperature: bool = True
    stream: Literal["with usage", "bare"] | None = "with usage"
    is_from_profiles: bool = False  # which settles the cap and the temperature

    @classmethod
    def of(cls, models: Sequence[Capabilities]) -> "Dialect":
        # OpenAI's reasoning models reject `max_tokens`. Other servers may ignore the newer name silently.
        all_reason = all(model.profile.get("reasoning_output") for model in models)
        return cls(
            cap="max_completion_tokens" if all_reason else "max_tokens",
            is_from_profiles=all(model.is_at_its_provider for model in models),
        )

    def after_rejection(self, message: str, cap: int, streamed: bool) -> "Dialect | None":
        """This dialect without the option that the server rejected; None if nothing is left to drop.

        Streaming depends on the account, and a schema may be too large, so no profile settles those two.
        """
        streamed = streamed and self.stream is not None
        if streamed and "stream_options" in message and self.stream == "with usage":
            return replace(self, stream="bare")
        if streamed and re.search(r"\bstream", message, re.I):
            return replace(self, stream=None)
        if not self.is_from_profiles and (simpler := self._without_named_option(message, cap)):
            return simpler
        if self.output == "json_schema" and _ABOUT_FORMAT.search(message):
            return replace(self, output="json_object")
        # When the error names no option, streaming and the response format are the most likely causes.
        if streamed and not _ABOUT_FORMAT.search(message):
            return replace(self, stream=None)
        return replace(self, output="text") if self.output != "text" else None

    def _without_named_option(self, message: str, cap: int) -> "Dialect | None":
        if self.temperature and "temperature" in message:
            return replace(self, temperature=False)
        if self.cap and _ABOUT_CAP.search(message):
            sent, stated = min(cap, self.cap_limit or cap), map(int, _NUMBER.findall(message))
            if limits := [number for number in stated if _LEAST_CAP_LIMIT <= number < sent]:
                return replace(self, cap_limit=max(limits))
        if self.cap and self.cap in message:
            return replace(self, cap="max_completion_tokens" if self.cap == "max_tokens" else None)
        return None
