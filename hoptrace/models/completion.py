"""Reads a LangChain message, or a stream of chunks, as a completion."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage

OnText = Callable[[str], object]
Ending = Literal["whole", "cut off", "context full", "refused"]

_ENDING_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")
_ENDINGS: dict[str, Ending] = {
    "content_filter": "refused",
    "refusal": "refused",
    "context_exceeded": "context full",
    "length": "cut off",
    "max_tokens": "cut off",
}


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    ending: Ending = "whole"
    input_tokens: int = 0  # 0 where the server reports none; cached ones included
    output_tokens: int = 0  # thinking included
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


def read_message(output: Any) -> Completion:
    message = _message(output)
    stated = {str(message.response_metadata.get(key)).lower() for key in _ENDING_KEYS}
    if message.additional_kwargs.get("refusal"):
        stated.add("refusal")
    ending: Ending = next((ending for reason, ending in _ENDINGS.items() if reason in stated), "whole")
    text = json.dumps(message.tool_calls[0]["args"]) if message.tool_calls else str(message.text)
    if not (usage := message.usage_metadata):
        return Completion(text, ending)
    # A kind's name may hold a service tier, or how long the cache lasts.
    kinds: dict[str, Any] = dict(usage.get("input_token_details", {}))
    return Completion(
        text,
        ending,
        usage["input_tokens"],
        # Gemini counts thinking only in the total.
        max(usage["output_tokens"], usage["total_tokens"] - usage["input_tokens"]),
        sum(count for kind, count in kinds.items() if kind.endswith("cache_read")),
        sum(count for kind, count in kinds.items() if kind.endswith("cache_creation") or "ephemeral" in kind),
    )


def read_stream(chunks: Iterator[Any], on_chunk: OnText) -> Completion:
    """`on_chunk` gets the text so far after every chunk, also after one that adds none."""
    pieces: list[Any] = []
    text = ""
    for piece in map(_message, chunks):
        pieces.append(piece)
        text += "".join(call["args"] or "" for call in getattr(piece, "tool_call_chunks", ())) or piece.text
        on_chunk(text)
    whole = pieces[0] + pieces[1:] if pieces[1:] else pieces[0] if pieces else _message("")
    # Adding chunks adds their usage, but some servers repeat the running total in each one.
    totals = [usage for piece in pieces if (usage := piece.usage_metadata) and usage["input_tokens"]]
    if len(totals) > 1 and totals[0]["input_tokens"] == totals[-1]["input_tokens"]:
        whole.usage_metadata = totals[-1]
    return read_message(whole)


def _message(output: Any) -> "AIMessage":
    from langchain_core.messages import AIMessageChunk

    return AIMessageChunk(content=output) if isinstance(output, str) else output
