"""The rules that a tournament file can set."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

Value: TypeAlias = bool | int | float | str
Rules: TypeAlias = Mapping[str, Value]

MAX_TEXT = 1000


def rule_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def rule_value(like: Value, given: Value) -> Value:
    """Read what `rule_text` wrote, for an option whose default is `like`."""
    if not isinstance(given, str) or isinstance(like, str):
        return given
    return (
        {"true": True, "false": False}.get(given, given)
        if isinstance(like, bool)
        else type(like)(given)
    )


@dataclass(frozen=True)
class Option:
    """One of a few choices. The first is the default."""

    name: str
    choices: tuple[Value, ...]
    help: str

    @property
    def default(self) -> Value:
        return self.choices[0]

    @property
    def allowed(self) -> str:
        return " | ".join(map(rule_text, self.choices))

    def allows(self, value: object) -> bool:
        return value in self.choices


class NumberOption(Option):
    """Any number from `low` to `high`. It must be whole if the default is."""

    def __init__(self, name: str, default: float, low: float, high: float, help: str) -> None:
        super().__init__(name, (default,), help)
        self.low, self.high, self.whole = low, high, isinstance(default, int)

    @property
    def allowed(self) -> str:
        return f"{self.default} ({self.low:,} to {self.high:,})"

    def allows(self, value: object) -> bool:
        if not isinstance(value, int | float) or isinstance(value, bool):
            return False
        return self.low <= value <= self.high and (isinstance(value, int) or not self.whole)


class TextOption(Option):
    """An option that takes any text. `Game.features` can still refuse it."""

    def __init__(self, name: str, default: str, help: str) -> None:
        super().__init__(name, (default,), help)

    @property
    def allowed(self) -> str:
        return f'"{self.default}" (any text)'

    def allows(self, value: object) -> bool:
        return isinstance(value, str) and len(value) <= MAX_TEXT
