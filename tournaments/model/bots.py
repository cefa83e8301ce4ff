"""A bot's description: its name, and how to start a process of it."""

import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class BotSpec:
    name: str
    command: tuple[str, ...] = ()
    folder: Path | None = None
    """Where it runs. House bots have none."""
    protocol: str = "grpc"
    build: tuple[str, ...] = ()
    entry: str = ""
    """How it was entered, to recognise the same tournament again."""
    house: tuple[str, ...] = ()
    """A house bot's name and arguments."""
    packaged: bool = False
    """Whether its folder is its own, with a `bot.toml`."""
    source: str = ""
    """The SHA-256 of the zip file that it came in, if it did."""
    game: str = ""
    """What `check`, `play` and `compare` try it at, unless they are told."""
    caution: str = ""
    """Something about its files that would explain a crash or a failed build."""

    @property
    def is_guest(self) -> bool:
        """Whether someone else starts it, so that the runner cannot restart it."""
        return not self.command and not self.house

    @property
    def is_single(self) -> bool:
        """Whether a process of it plays only one match."""
        return self.protocol == "acpc"

    def variables(self) -> dict[str, str]:
        """Into a pipe, Python keeps what is printed until it has 8 kB, or for good if killed."""
        return {} if self.protocol == "stdio" else {"PYTHONUNBUFFERED": "1"}

    def argv(self) -> list[str]:
        # -P keeps the bot's folder off the import path, where its files could shadow ours.
        if self.house:
            return [sys.executable, "-P", "-m", "tournaments.house", *self.house]
        if self.protocol != "grpc":
            return [sys.executable, "-P", "-m", f"croupier_bot.{self.protocol}", *self.command]
        return list(self.command)


def house(name: str, which: str, samples: int = 0) -> BotSpec:
    arguments = (which, str(samples)) if samples else (which,)
    return BotSpec(name, entry=f"house {' '.join(arguments)}", house=arguments)
