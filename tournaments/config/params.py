"""A bot's parameters: `[params]` in a file, and `mybot:name=value` on the command line."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from referee.options import Value, rule_text
from tournaments.config import keys
from tournaments.config.section import Section, fold
from tournaments.model.bots import P, Span
from tournaments.model.errors import InputError, Problems, suggest

MAX_PARAMS = 200
MAX_TEXT = 200

_NAME = r"[A-Za-z_][A-Za-z0-9_-]{0,59}"
_WITH_PARAMS = re.compile(rf"(.+?):({_NAME}=.*)", re.DOTALL)
_BETWEEN = re.compile(rf"[,:] *(?={_NAME}=)")
_WANTED = f"a number, true or false, or text of up to {MAX_TEXT} characters"


def _is_value(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= MAX_TEXT and "\0" not in value
    return isinstance(value, int | float) and abs(value) < 2**63


def _name(key: str) -> str:
    return key.replace("-", "_")


def read_params(section: Section) -> tuple[dict[str, Value], tuple[Span, ...]]:
    """Read the parameters.

    Each is a value, or a table of its `value` and the range or the choices to tune it over.
    """
    if len(section.raw) > MAX_PARAMS:
        raise section.error("", f"{len(section.raw):,} is over the limit of {MAX_PARAMS}")
    values, spans = {}, []
    with Problems() as problems:
        problems.read(section.allow, set(map(fold, section.raw)))
        for key, value in section.raw.items():
            with problems.noted():
                if not re.fullmatch(_NAME, key):
                    raise section.error(key, "a name is made of letters, digits and _")
                if isinstance(value, dict):
                    spans.append(_span(_name(key), table := section.section(key)))
                    if (value := table.value("value")) is None:
                        raise table.error("", "`value` is missing")
                    value = _in_kind(value, spans[-1])
                if not _is_value(value):
                    ranged = "A range is written { value = 3, min = 1, max = 5 }."
                    raise section.error(key, f"this must be {_WANTED}. {ranged}")
                values[_name(key)] = value
    return values, tuple(spans)


def _in_kind(value: object, span: Span) -> object:
    return float(value) if type(value) is int and isinstance(span.low, float) else value


def _span(name: str, table: Section) -> Span:
    table.allow(keys.PARAMETER)
    if "choices" in table:
        choices = table.value("choices")
        if not (isinstance(choices, list) and choices and all(map(_is_value, choices))):
            raise table.error("choices", 'this must be a list, such as ["bold", "shy"]')
        return Span(name, tuple(choices))
    if not ("min" in table and "max" in table):
        raise table.error("", "give `min` and `max`, or `choices`")
    ends = [table.number(key, 0, -(10**15), 10**15) for key in ("min", "max")]
    whole = not any(isinstance(table.value(key), float) for key in ("value", "min", "max"))
    try:
        low, high = map(int, ends) if whole else ends
        return _ranged(name, low, high, table.flag("log", False))
    except ValueError as error:
        raise table.error("", str(error)) from None


def _ranged(name: str, low: float, high: float, log: bool = False) -> Span:
    if not low < high or (log and low <= 0):
        raise ValueError("the least must be below the most" + ", and above 0 for `log`" * log)
    return Span(name, low=low, high=high, log=log)


def typed_value(text: str) -> Value:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        try:
            if math.isfinite(number := kind(text)):
                return number
        except (ValueError, OverflowError):
            continue
    return text


def typed_span(name: str, text: str) -> Span:
    """`1..5`, `0.0..1.0` or `bold,shy`."""
    ends = [typed_value(end) for end in text.split("..")]
    numbers = [end for end in ends if isinstance(end, int | float) and _is_value(end)]
    choices = tuple(typed_value(each.strip()) for each in text.split(","))
    try:
        if re.fullmatch(_NAME, name) and len(ends) == len(numbers) == 2:
            whole = all(isinstance(end, int) for end in numbers)
            low, high = numbers if whole else map(float, numbers)
            return _ranged(_name(name), low, high)
        if re.fullmatch(_NAME, name) and len(choices) > 1 and all(map(_is_value, choices)):
            return Span(_name(name), choices)
        raise ValueError("write it as depth=1..5, greed=0.0..1.0 or style=bold,shy")
    except ValueError as error:
        raise InputError(f"the range {f'{name}={text}'!r:.80}: {error}") from None


def split_argument(argument: str) -> tuple[str, dict[str, str]]:
    """Return the bot, and the text of each parameter that follows it."""
    found = _WITH_PARAMS.fullmatch(argument)
    if not found or (len(argument) < 255 and Path(argument).exists()):
        return argument, {}
    pairs = (each.partition("=") for each in _BETWEEN.split(found[2]))
    return found[1], {name: value for name, _, value in pairs}


def as_argument(values: Mapping[str, Value]) -> str:
    return ",".join(f"{name}={rule_text(value)}" for name, value in values.items())


def with_params(
    bot: P, given: Mapping[str, Value], typed: bool = False, any_name: bool = False
) -> P:
    """Return the bot with these parameters set.

    If its `bot.toml` lists parameters, another name or another kind of value is a mistake.
    """
    values = dict(bot.params)
    known, strict = {fold(name): name for name in values}, bool(values) and not any_name
    for key, value in given.items():
        if strict and fold(key) not in known:
            raise InputError(f"{bot.name} has no parameter {key!r}. {suggest(key, values)}")
        name = known.get(fold(key), _name(key))
        if typed and not isinstance(values.get(name), str):
            value = typed_value(str(value))
        if not _is_value(value) or len(values) >= 2 * MAX_PARAMS:
            raise InputError(f"{bot.name} takes up to {MAX_PARAMS} parameters, each {_WANTED}")
        mixed = any(span.name == name and span.choices for span in bot.spans)
        if strict and not mixed and _kind(value) != _kind(values[name]):
            raise InputError(f"`{name}` of {bot.name} is {_kind(values[name])}, not {value!r}")
        values[name] = value
    entry = f"{bot.entry} with {json.dumps(given, sort_keys=True)}" if given else bot.entry
    return replace(bot, params=tuple(values.items()), entry=entry)


def _kind(value: Value) -> str:
    return {bool: "true or false", str: "text"}.get(type(value), "a number")
