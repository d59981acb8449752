"""An OpenAI-compatible server that the user names: what a judge and a served policy have in common."""

import re
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Annotated, Any

from pydantic import Field

from envsched_gym.checks import Count, Number, Whole, checked
from envsched_gym.errors import EnvSchedError, UsageError, import_extra

_Seconds = Annotated[Number, Field(ge=0.001)]
_CONNECT_SECONDS = 10.0
_QUOTED_CHARACTERS = 300


class ServerError(EnvSchedError):
    """A server cannot be reached, refuses the key or fails every request, so the run cannot go on."""


@dataclass
class Endpoint:
    """`timeout` is in seconds for each try, and `concurrency` counts requests. No key is sent but `api_key`."""

    base_url: str
    model: str
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 60.0
    retries: int = 2
    concurrency: int = 16

    def __post_init__(self) -> None:
        kind = type(self).__name__
        if re.search(r"[@?]", self.base_url or ""):  # not quoted, since it may hold a key
            raise UsageError(f"{kind}: base_url may hold no password or query. Give a key as the API key.")
        if not (url := re.fullmatch(r"https?://(?:\[[\w:.]+\]|[\w.-]+)(?::(\d+))?(?:/\S*)?", self.base_url or "")):
            raise UsageError(f"{kind}: base_url must look like http://localhost:8000/v1, but is {self.base_url!r}.")
        if int(url[1] or 0) > 65535:
            raise UsageError(f"{kind}: there is no port {url[1]}.")
        if not self.model:
            raise UsageError(f"{kind}: the model's name is empty.")
        if not re.fullmatch(r"[!-~]*", self.api_key or ""):
            raise UsageError(f"{kind}: the API key holds a space, a line break or a character that is not ASCII.")
        for name, annotation in ("timeout", _Seconds), ("retries", Whole), ("concurrency", Count):
            checked(f"{kind}: {name}", getattr(self, name), annotation)

    def client_options(self) -> dict[str, Any]:
        """For `OpenAI` or `AsyncOpenAI`. Whatever is left out, they take from the user's OPENAI_ variables."""
        openai, key = import_extra("openai", "openai"), self.api_key or "none"
        return {
            "base_url": self.base_url,
            "api_key": key,
            "default_headers": {
                "Authorization": f"Bearer {key}",
                "OpenAI-Organization": openai.omit,
                "OpenAI-Project": openai.omit,
            },
            "timeout": openai.Timeout(self.timeout, connect=min(self.timeout, _CONNECT_SECONDS)),
            "max_retries": self.retries,
        }

    def describe(self, error: Exception) -> str:
        """A client's error in words that are safe to log. A refusal of a key may quote part of it, so is not quoted."""
        status, body = getattr(error, "status_code", ""), getattr(error, "body", None)
        kind = f"{type(error).__name__} {status}".strip()
        if not body or status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return kind
        text = str(body.get("message", body) if isinstance(body, dict) else body)
        text = text.replace(self.api_key, "[key]") if self.api_key else text
        return f"{kind}: {text[:_QUOTED_CHARACTERS]!r}"


def refuses(error: Exception, parameter: str) -> bool:
    """Whether a server says that the model does not take this parameter of a request, as reasoning models do."""
    text = str(getattr(error, "body", "")).lower()
    unwanted = re.search("unsupported|not support|deprecated|not allowed|unrecognized|unknown|only", text)
    return getattr(error, "status_code", None) in (400, 422) and parameter in text and unwanted is not None
