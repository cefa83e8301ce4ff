"""Calls one model through a chat server that speaks OpenAI's protocol."""

import os
from typing import Any

import openai

from tournaments.llm.estimate import CHARACTERS_IN_A_TOKEN
from tournaments.model.bots import ModelSpec
from tournaments.model.errors import SAFE_TO_RESUME, Failure, InputError
from tournaments.model.replies import Reply

RETRIES = 7
"""The library backs off between them, for about half a minute in all or as `Retry-After` says."""
_MOST_CHARACTERS = 200_000


class Chat:
    def __init__(self, bot: str, model: ModelSpec, seconds: float) -> None:
        """A call that takes longer than `seconds` is the server's trouble, and is made again."""
        self._bot, self._model = bot, model
        self._key = os.environ.get(model.api_key_env, "").strip()
        if model.api_key_env and not (
            self._key and self._key.isascii() and self._key.isprintable()
        ):
            raise InputError(f"{bot} needs its server's key in the variable {model.api_key_env}")
        # With no key of its own, the library would send the one in OPENAI_API_KEY.
        self._client = openai.AsyncOpenAI(
            base_url=model.base_url,
            api_key=self._key or "none",
            timeout=seconds or None,
            max_retries=RETRIES,
        )

    async def close(self) -> None:
        await self._client.close()

    async def reply(self, messages: list[Any]) -> Reply:
        """Raise `Failure` if the server's trouble lasts, or if it refuses the request."""
        model = self._model
        # OpenAI's own newer models refuse the older name, which every other server knows.
        limit = "max_completion_tokens" if model.base_url == ModelSpec.base_url else "max_tokens"
        given: dict[str, Any] = {limit: model.max_tokens, "temperature": model.temperature}
        options = {name: value for name, value in given.items() if value is not None}
        try:
            response = await self._client.chat.completions.create(
                model=model.name, messages=messages, **options
            )
            return self._read(response, messages)
        except openai.APIError as error:
            raise self._failure(self._cause(error)) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self._failure("sent something that is not a chat completion") from None

    def _read(self, response: Any, messages: list[Any]) -> Reply:
        choice, usage = response.choices[0], response.usage
        message, text = choice.message, choice.message.content or ""
        if thought := getattr(message, "reasoning_content", "") or getattr(
            message, "reasoning", ""
        ):
            text = f"<think>{thought}</think>\n{text}"
        if usage:
            sent, received = int(usage.prompt_tokens), int(usage.completion_tokens)
        else:  # A budget must still hold.
            sent = sum(len(each["content"]) for each in messages) // CHARACTERS_IN_A_TOKEN
            received = len(text) // CHARACTERS_IN_A_TOKEN
        text = self._without_key(text)[-_MOST_CHARACTERS:].encode(errors="replace").decode()
        is_cut_off = choice.finish_reason == "length"
        return Reply(text, is_cut_off, sent + received, self._model.dollars(sent, received))

    def _cause(self, error: openai.APIError) -> str:
        if not isinstance(error, openai.APIStatusError):
            return (
                f"cannot be reached, or is too slow for `move_time` ({error.__cause__ or error!r})"
            )
        said = f"({self._without_key(error.message)[:400]})"
        if error.status_code in (401, 403):
            return f"refuses the key {said}. Check `api_key_env`"
        if error.status_code == 404:
            return f"has no model {self._model.name!r} {said}. Check `model` and `base_url`"
        is_passing = error.status_code == 429 or error.status_code >= 500
        return f"{'keeps failing' if is_passing else 'refuses the request'} {said}"

    def _failure(self, cause: str) -> Failure:
        where = f"the server of {self._bot}, at {self._model.base_url},"
        return Failure(
            self._without_key(f"{where} {cause}. No game was forfeited. {SAFE_TO_RESUME}")
        )

    def _without_key(self, text: str) -> str:
        """A very short key is a stand-in, and would match ordinary words."""
        return text.replace(self._key, "[the key]") if len(self._key) >= 6 else text
