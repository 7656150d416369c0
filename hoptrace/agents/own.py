"""Lets a user's agent reply where a role would ask the chat model. Code checks its replies just the same."""

from typing import Any, NoReturn

from pydantic import BaseModel, ValidationError

from hoptrace.domain.errors import UsageError
from hoptrace.domain.own_agents import Agent, AgentRequest, Role
from hoptrace.domain.usage import Usage
from hoptrace.models.chat import Chat
from hoptrace.models.replies import R, json_schema
from hoptrace.prompts.prompt import Prompt


class OwnAgentChat(Chat):
    """Its replies are not cached: an agent's code can change under the same name."""

    def __init__(self, role: Role, agent: Agent, model: Chat | None) -> None:
        name = getattr(agent, "__name__", type(agent).__name__)
        super().__init__(self._no_model, f"agent {name}", price=model.price if model else None)
        self._role, self._agent, self._model = role, agent, model

    def ask(self, prompt: Prompt, reply_model: type[R], tries: int = 3, on_text: object = None) -> R:
        return self.ask_uncached(prompt, reply_model, tries)

    def ask_uncached(self, prompt: Prompt, reply_model: type[R], tries: int = 3, on_text: object = None) -> R:
        def ask_model() -> dict[str, Any]:
            reply = (self._model or self._no_model()).ask(prompt, reply_model, tries)
            return reply.model_dump(mode="json", by_alias=True)

        schema = json_schema(reply_model)
        reply = self._agent(AgentRequest(self._role, prompt.instructions, prompt.material, schema, ask_model))
        try:
            return reply_model.model_validate(reply)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"])) or "its top"
            raise UsageError(f"Your {self._role}'s reply is wrong at {place}: {problem['msg']}.") from None

    def worst_case(self, prompt: Prompt, reply_model: type[BaseModel]) -> Usage:
        return self._model.worst_case(prompt, reply_model) if self._model else Usage()

    def _own_context(self) -> int | None:
        return self._model.context_tokens if self._model else None

    def _no_model(self) -> NoReturn:
        raise UsageError(f"Your {self._role} asked the chat model, and none is named. Pass model=NAME.")
