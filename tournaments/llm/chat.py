"""Makes one call to a chat server that speaks OpenAI's protocol, and says what came of it."""

import json
import math
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
import trio

from tournaments.llm.prompts import CHARACTERS_IN_A_TOKEN, REPLY_TOKENS
from tournaments.model.bots import ModelSpec
from tournaments.model.errors import InputError
from tournaments.model.replies import Reply
from tournaments.model.text import harmless

RETRIES = 10
"""For an outage or a rate limit. With the pauses between them, they take about five minutes."""
FEW_RETRIES = 3
"""For a call that may be billed each time, or a server that has never answered."""
MAX_BODY = 16 * 1024 * 1024

_MOST_CHARACTERS = 200_000
_CUT_OFF = ("length", "model_length")
_BROKEN_OFF = ("error", "abort", "content_filter", "insufficient_system_resource")
"""The values of `finish_reason` by which the server, and not the model, has ended a reply."""
_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}

Messages = list[dict[str, str]]


@dataclass
class ServerTrouble(Exception):
    """A call gave no reply, through no fault of the model's."""

    cause: str
    """The words that finish the sentence "the server ..."."""
    retries: int = 0
    """How many more tries it is worth."""
    retry_after: float | None = None
    bill: Reply | None = None
    """What the call has cost all the same."""


def key_of(bot: str, model: ModelSpec) -> str:
    key = os.environ.get(model.api_key_env, "").strip()
    if model.api_key_env and not _fits_a_header(key):
        raise InputError(f"{bot} needs its server's key in the variable {model.api_key_env}")
    return key


class Chat:
    def __init__(self, bot: str, model: ModelSpec, seconds: float) -> None:
        """A call that takes longer than `seconds` is the server's trouble."""
        self.model, self._seconds = model, seconds or math.inf
        self._key = key_of(bot, model)
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        if model.base_url == ModelSpec.base_url:
            given = {name: os.environ.get(each, "") for name, each in _OPENAI_HEADERS.items()}
            headers |= {name: value for name, value in given.items() if _fits_a_header(value)}
        self._client = httpx.AsyncClient(
            headers=headers,
            timeout=None,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=model.concurrency),
            follow_redirects=True,
        )
        self._limit_key = "max_tokens"
        self.replies = 0
        """How many calls have gone well."""

    async def close(self) -> None:
        await self._client.aclose()

    async def reply(self, messages: Messages) -> Reply:
        """Return the model's reply, or raise `ServerTrouble`."""
        used_old_name = self.model.max_tokens and self._limit_key == "max_tokens"
        response, body = await self._post(messages)
        # The reasoning models of OpenAI and Azure know the limit only by its newer name.
        if response.is_client_error and used_old_name and b"max_completion_tokens" in body:
            self._limit_key = "max_completion_tokens"
            response, body = await self._post(messages)
        try:
            reply = self._read(response, body, messages)
        except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError):
            cause = f"sent something that is not a chat completion ({self._quoted(body)})"
            raise ServerTrouble(cause, FEW_RETRIES if self.replies else 0) from None
        self.replies += 1
        return reply

    async def _post(self, messages: Messages) -> tuple[httpx.Response, bytes]:
        model, body = self.model, bytearray()
        options = {self._limit_key: model.max_tokens, "temperature": model.temperature}
        request: dict[str, Any] = {"model": model.name, "messages": messages}
        request |= {name: value for name, value in options.items() if value is not None}
        address = f"{model.base_url}/chat/completions"
        try:
            with trio.fail_after(self._seconds):
                async with self._client.stream("POST", address, json=request) as response:
                    async for chunk in response.aiter_bytes():
                        body += chunk
                        if len(body) > MAX_BODY:
                            raise ServerTrouble(f"sent a reply of over {MAX_BODY >> 20} MB")
        except trio.TooSlowError:  # The server goes on working, and charges for it.
            bill = self._bill(None, messages, model.max_tokens or REPLY_TOKENS)
            cause = f"gave no reply within {self._seconds:g} s, which is the `move_time`"
            raise ServerTrouble(cause, FEW_RETRIES, bill=bill) from None
        except httpx.HTTPError as error:
            cause = f"cannot be reached ({self._quoted(str(error) or type(error).__name__)})"
            raise ServerTrouble(cause, RETRIES if self.replies else FEW_RETRIES) from None
        return response, bytes(body)

    def _read(self, response: httpx.Response, body: bytes, messages: Messages) -> Reply:
        if not response.is_success:
            raise self._refusal(response, body)
        completion = json.loads(body)
        choice, usage = (completion.get("choices") or [{}])[0], completion.get("usage")
        error, ending = completion.get("error") or choice.get("error"), choice.get("finish_reason")
        if error or ending in _BROKEN_OFF:
            trouble = self._refusal(response, error or f"its reply ended with {ending!r}")
            if usage:
                trouble.bill = self._bill(usage, messages, 0)
            raise trouble
        text = self._without_key(_text_of(choice["message"]))
        bill = self._bill(usage, messages, len(text) // CHARACTERS_IN_A_TOKEN)
        text = text[-_MOST_CHARACTERS:].encode(errors="replace").decode()
        return bill._replace(text=text, is_cut_off=ending in _CUT_OFF)

    def _bill(self, usage: Any, messages: Messages, likely_output: int) -> Reply:
        """Return what a call has cost. Where the server does not say, a budget must still hold."""
        sent, written, total = (
            max(int((usage or {}).get(f"{part}_tokens") or 0), 0)
            for part in ("prompt", "completion", "total")
        )
        # Some servers count the tokens of thinking only in the total. They are billed as output.
        received = max(written, total - sent)
        if not sent + received:
            sent = sum(len(each["content"]) for each in messages) // CHARACTERS_IN_A_TOKEN
            received = likely_output
        return Reply("", False, sent + received, self.model.dollars(sent, received))

    def _refusal(self, response: httpx.Response, error: Any) -> ServerTrouble:
        """Explain an error. One that comes with the status 200 may give a status of its own."""
        status, said = response.status_code, f"({self._quoted(error)})"
        if response.is_success:
            code = error.get("code") if isinstance(error, dict) else None
            status = code if isinstance(code, int) and code >= 400 else 502
        if status in (401, 403):
            return ServerTrouble(f"refuses the key {said}. Check `api_key_env`")
        if status == 404:
            advice = "Check `model` and `base_url`"
            return ServerTrouble(f"has no model {self.model.name!r} {said}. {advice}")
        retry_after = _retry_after(response.headers.get("retry-after", ""))
        is_passing = status in (408, 409, 429) or status >= 500 or (status == 402 and retry_after)
        if not is_passing or "insufficient_quota" in str(error):
            return ServerTrouble(f"refuses the request {said}")
        return ServerTrouble(f"keeps failing {said}", RETRIES, retry_after)

    def _quoted(self, said: Any) -> str:
        """Return a server's own words on one line, for a message."""
        text = said.decode(errors="replace") if isinstance(said, bytes) else said
        with suppress(LookupError, RecursionError, TypeError, ValueError):
            text = json.loads(text)["error"]
        if isinstance(text, dict):
            text = text.get("message") or text
        return harmless(" ".join(self._without_key(str(text)).split())[:400])

    def _without_key(self, text: str) -> str:
        """A very short key is a stand-in, and would match ordinary words."""
        return text.replace(self._key, "[the key]") if len(self._key) >= 6 else text


def _fits_a_header(value: str) -> bool:
    return bool(value) and value.isascii() and value.isprintable()


def _text_of(message: dict[str, Any]) -> str:
    """Return a message's text, with any reasoning between `<think>` tags."""
    thought = message.get("reasoning_content") or message.get("reasoning")
    return (f"<think>{thought}</think>\n" if thought else "") + _joined(message.get("content"))


def _joined(content: Any) -> str:
    """Content is text, or a list of parts. A part that holds thinking has content of its own."""
    if not isinstance(content, list):
        return str(content or "")
    return "".join(
        f"<think>{_joined(part['thinking'])}</think>\n"
        if part.get("type") == "thinking"
        else part.get("text", "")
        for part in content
    )


def _retry_after(header: str) -> float | None:
    """Return the seconds that the header asks for. It gives either those or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(TypeError, ValueError):
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    return None
