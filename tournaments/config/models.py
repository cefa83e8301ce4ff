"""Reads the keys that seat a language model, and a tournament's `[budget]`."""

import hashlib
import math
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from referee.dispatch.bot_status import MAX_CONCURRENCY
from tournaments.bots import toolchains
from tournaments.config import keys
from tournaments.config.reading import read_text
from tournaments.config.section import Section
from tournaments.llm import prompts
from tournaments.llm.bot import ModelBot
from tournaments.model.bots import Bot, ModelSpec
from tournaments.model.errors import Problems
from tournaments.model.setup import Spending

MAX_PROMPT_BYTES = 256 * 1024


def read_model(name: str, section: Section) -> ModelBot:
    with Problems() as problems:
        if not (model_name := (section.text("model") or "").strip()):
            raise section.error("model", "give the model's name, as its server knows it")
        address = problems.read(_address, section) or ""
        model = ModelSpec(
            model_name,
            address,
            problems.read(_key_variable, section, address) or "",
            section.whole("concurrency", ModelSpec.concurrency, 1, MAX_CONCURRENCY),
            problems.read(_template, section) or "",
            section.whole("max_tokens", 1, 1, 10**7) if "max_tokens" in section else None,
            section.number("temperature", 1, 0, 10) if "temperature" in section else None,
            problems.read(_price, section.section("price")) if "price" in section else None,
        )
    toolchains.withhold(model.api_key_env)
    # The address, the key and the pace may change between runs. What decides its play may not.
    settings = repr((model.template, model.max_tokens, model.temperature)).encode()
    entry = f"model {model.name} with settings {hashlib.sha256(settings).hexdigest()[:12]}"
    return ModelBot(name, entry, model=model)


def _address(section: Section) -> str:
    address = (section.text("base_url") or ModelSpec.base_url).strip().rstrip("/")
    try:
        parts = urlsplit(address)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise section.error(
            "base_url", 'this must be an address such as "http://127.0.0.1:8080/v1"'
        )
    if parts.username or parts.query:
        raise section.error("base_url", "keep any key out of this, and give `api_key_env`")
    return address.removesuffix("/chat/completions")


def _key_variable(section: Section, address: str) -> str:
    usual = "OPENAI_API_KEY" if address == ModelSpec.base_url else ""
    variable = section.text("api_key_env") or usual
    if not re.fullmatch(r"([A-Za-z_]\w{0,99})?", variable):
        raise section.error("api_key_env", "this is the name of a variable, and not the key itself")
    return variable


def _template(section: Section) -> str:
    if "prompt" not in section:
        return ""
    if not (path := section.file("prompt")).is_file():
        raise section.error("prompt", f"there is no file {path}")
    template = "\n".join(read_text(path, MAX_PROMPT_BYTES).splitlines())
    # With no place for the turn, it is instructions that go before the usual prompt.
    if prompts.has_placeholder(template):
        return template
    return f"{template}\n\n{prompts.DEFAULT_TEMPLATE}"


def _price(section: Section) -> tuple[float, float]:
    section.allow(("input", "output"))
    if not ("input" in section and "output" in section):
        raise section.error("", "give both, as in { input = 0.15, output = 0.60 }")
    return section.number("input", 0, 0, 10**6), section.number("output", 0, 0, 10**6)


def read_budget(section: Section, bots: Sequence[Bot]) -> Spending:
    section.allow(keys.BUDGET, keys.TOURNAMENT)
    unpriced = [bot.name for bot in bots if isinstance(bot, ModelBot) and not bot.model.price]
    if "dollars" in section and unpriced:
        raise section.error("dollars", f"this needs a `price` for {', '.join(unpriced)}")
    tokens = section.whole("tokens", 0, 1, 10**15) if "tokens" in section else math.inf
    dollars = section.number("dollars", 0, 1e-9, 10**9) if "dollars" in section else math.inf
    return Spending(tokens, dollars)
