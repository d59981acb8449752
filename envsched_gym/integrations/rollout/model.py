"""Asking a served model for its next turn."""

from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson

from envsched_gym.chat.endpoint import Endpoint
from envsched_gym.errors import EnvSchedError, UsageError, import_extra

Message = dict[str, Any]

_RESERVED = ("model", "messages", "tools", "n", "stream")
_SERVERS_DOING = ("abort", "error", "content_filter")  # reasons to finish that say nothing about the model


class ServerError(EnvSchedError):
    """The server cannot be reached, refuses the key, or fails every request."""


class RequestFailed(Exception):
    """One request failed, with all its retries. Its text is safe to log."""


@dataclass
class ServedModel(Endpoint):
    """The policy. `timeout` is in seconds for each try, and `concurrency` counts episodes under way.

    `sampling` is added to every request, as in `{"temperature": 1.0, "max_tokens": 2048, "top_k": 20}`.
    """

    timeout: float = 600.0
    retries: int = 3
    concurrency: int = 32
    sampling: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.sampling.keys() & _RESERVED:
            raise UsageError(f"A request's {name!r} is set by the rollout. Leave it out of the sampling settings.")


class Reply(NamedTuple):
    choice: dict[str, Any]
    """As the server sent it. It has a "message"."""
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Connection:
    """One run's client. It retries time-outs, 429s and server errors by itself, and honours Retry-After."""

    def __init__(self, model: ServedModel) -> None:
        self.model = model
        self.replies = 0
        """How many requests have succeeded."""
        self._openai = import_extra("openai", "openai")
        self._client = self._openai.AsyncOpenAI(**model.client_options())

    async def ask(self, messages: list[Message], tools: list[dict[str, Any]]) -> Reply:
        request = {"model": self.model.model, "messages": messages, **self.model.sampling}
        content = orjson.dumps(request | {"tools": tools} if tools else request)
        for _ in range(self.model.retries + 1):
            if reply := _read_reply(await self._post(content)):
                self.replies += 1
                return reply
        raise RequestFailed("the reply was not a finished chat completion")

    async def close(self) -> None:
        await self._client.close()

    async def _post(self, content: bytes) -> bytes:
        """Bytes both ways: the client's typed method walks the whole chat in Python, and checks nothing."""
        try:
            body: bytes = await self._client.post("/chat/completions", cast_to=bytes, content=content)
            return body
        except self._openai.OpenAIError as error:
            problem, advice = self.model.describe(error), self._advice(error)
        # Raised out here, so that no trace leads back to an error that holds the key.
        if advice:
            raise ServerError(f"{self.model.base_url} gave {problem}. {advice}")
        raise RequestFailed(problem)

    def _advice(self, error: Exception) -> str | None:
        """What to do about an error that every other request would meet as well."""
        status = getattr(error, "status_code", None)
        if status == HTTPStatus.UNAUTHORIZED or (status == HTTPStatus.FORBIDDEN and not self.replies):
            return "It refuses the API key." if self.model.api_key else "It needs an API key, and none was given."
        if self.replies:
            return None
        if status == HTTPStatus.NOT_FOUND:
            return f"Check that it serves {self.model.model!r}, and that the URL is whole: most end in /v1."
        if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout"):
            return "It cannot be reached. Check the URL, and that the server has started."
        return None


def _read_reply(body: bytes) -> Reply | None:
    """None if the server is at fault. A model's own malformed call is for the episode to answer."""
    try:
        completion = orjson.loads(body)
    except orjson.JSONDecodeError:
        return None
    match completion:
        case {"choices": [{"finish_reason": reason}, *_]} if reason in _SERVERS_DOING:
            return None
        case {"choices": [{"message": {"content": str() | list() | None} | {"tool_calls": list()}} as choice, *_]}:
            match completion.get("usage"):
                case {"prompt_tokens": int(read), "completion_tokens": int(written)}:
                    return Reply(choice, read, written)
            return Reply(choice)
    return None
