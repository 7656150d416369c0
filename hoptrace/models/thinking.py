"""The room for thinking, which counts against the cap on a reply."""

from collections.abc import Sequence

from hoptrace.models.capabilities import Capabilities
from hoptrace.models.completion import Completion
from hoptrace.models.tokens import max_token_estimate

# A cap costs nothing unless it is used, and a cut reply is paid for in full.
STATED_TOKENS = 25_000
# Less for a model that only seems to think: a small one that repeats itself fills any cap.
FIRST_LEARNT_TOKENS = 8000
MOST_TOKENS = 64_000


class ThinkingRoom:
    def __init__(self, models: Sequence[Capabilities]) -> None:
        stated = (STATED_TOKENS + model.thinking_budget for model in models if model.thinks)
        self.tokens = self.stated_tokens = max(stated, default=0)
        self._may_think = any(model.thinks is not False or not model.is_at_its_provider for model in models)

    def grow_after(self, cut: Completion, had: int) -> bool:
        """Whether this cut reply ran out while thinking, and later calls get more room than it `had`."""
        text = cut.text.strip()
        was_thinking = not text or "<think>" in text or cut.output_tokens > 2 * max_token_estimate(text)
        if not (self._may_think and was_thinking):
            return False
        self.tokens = max(self.tokens, min(2 * had, MOST_TOKENS), FIRST_LEARNT_TOKENS)
        return self.tokens > had
