"""A bot's description: its name, and how to start a process of it."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from referee.options import Value, rule_text

_BRIDGE = "tournaments.bots.transports"


@dataclass(frozen=True)
class Span:
    """The values that `tune` may try for a parameter: these choices, or else a range."""

    name: str
    choices: tuple[Value, ...] = ()
    low: float = 0
    high: float = 0
    """If both are whole numbers, so are the values."""
    log: bool = False


@dataclass(frozen=True)
class ModelSpec:
    """A language model, and the chat server that it is reached through."""

    name: str
    base_url: str = "https://api.openai.com/v1"
    api_key_env: str = ""
    concurrency: int = 8
    template: str = ""
    """The text of its own prompt, if it has one."""
    max_tokens: int | None = None
    temperature: float | None = None
    price: tuple[float, float] | None = None
    """The dollars for a million tokens of input, and of output."""

    def dollars(self, input_tokens: float, output_tokens: float) -> float:
        for_input, for_output = self.price or (0, 0)
        return (input_tokens * for_input + output_tokens * for_output) / 1e6


@dataclass(frozen=True)
class BotSpec:
    name: str
    command: tuple[str, ...] = ()
    folder: Path | None = None
    """The folder in which it runs. House bots have none."""
    protocol: str = "grpc"
    build: tuple[str, ...] = ()
    entry: str = ""
    """How it was entered, to recognise the same tournament again."""
    house: tuple[str, ...] = ()
    """A house bot's name and arguments."""
    model: ModelSpec | None = None
    packaged: bool = False
    """Whether its folder is its own, with a `bot.toml`."""
    source: str = ""
    """The SHA-256 of the zip file that it came in, if it did."""
    game: str = ""
    """What `check`, `play` and `compare` try it at, unless they are told."""
    seats: int | None = None
    rules: tuple[tuple[str, Value], ...] = ()
    """These two go with `game`. The rules may include a `preset`."""
    display: str = ""
    """What its author wants to be called in public, if it is in a `[field]`."""
    caution: str = ""
    """Something about its files that would explain a crash or a failed build."""
    params: tuple[tuple[str, Value], ...] = ()
    spans: tuple[Span, ...] = ()
    packages: Path | None = None
    """Its own Python packages, once they have been fetched."""
    is_loose: bool = False
    """Whether it was given as a command, in a folder that can hold other things."""
    confined: bool = False
    """Whether it plays in the sandbox even when the other bots do not."""
    hidden: frozenset[Path] = frozenset()
    """The files and folders around it that are not part of it, and that its sandbox leaves out."""

    @property
    def is_guest(self) -> bool:
        """Whether someone else starts it, so that the runner cannot restart it."""
        return not (self.command or self.house or self.model)

    @property
    def is_single(self) -> bool:
        """Whether a process of it plays only one match."""
        return self.protocol == "acpc"

    def to_json(self) -> dict[str, Any]:
        """Return enough to start the bot again on this machine."""
        kept: tuple[str, ...] = (
            "name",
            "command",
            "protocol",
            "build",
            "house",
            "packaged",
            "params",
        )
        kept += ("is_loose", "confined")
        return {key: getattr(self, key) for key in kept} | {"folder": str(self.folder or "")}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "BotSpec":
        converted: dict[str, Any] = {key: tuple(data[key]) for key in ("command", "build", "house")}
        converted["params"] = tuple(map(tuple, data["params"]))
        return cls(
            **{**data, **converted, "folder": Path(data["folder"]) if data["folder"] else None}
        )

    def as_built(self, twin: "BotSpec") -> "BotSpec":
        """`twin` has been built from the same folder."""
        return replace(self, folder=twin.folder, packages=twin.packages, caution=twin.caution)

    def variables(self) -> dict[str, str]:
        given = {f"CROUPIER_PARAM_{name.upper()}": rule_text(value) for name, value in self.params}
        given["CROUPIER_PYTHON"] = sys.executable  # A client starts the simulator with it.
        if self.params:
            given["CROUPIER_PARAMS"] = json.dumps(dict(self.params))
        if self.protocol != "stdio":
            # Into a pipe, Python keeps what is printed until it has 8 kB, or for good if killed.
            given["PYTHONUNBUFFERED"] = "1"
        return given

    def argv(self) -> list[str]:
        """Return the command that connects it to a referee by gRPC, through a bridge if need be."""
        # -P keeps the bot's folder off the import path, where its files could shadow ours.
        if self.house:
            return [sys.executable, "-P", "-m", "tournaments.house", *self.house]
        if self.protocol != "grpc":
            return [sys.executable, "-P", "-m", _BRIDGE, self.protocol, *self.command]
        return list(self.command)


def house(name: str, which: str, samples: int = 0) -> BotSpec:
    arguments = (which, str(samples)) if samples else (which,)
    return BotSpec(name, entry=f"house {' '.join(arguments)}", house=arguments)
