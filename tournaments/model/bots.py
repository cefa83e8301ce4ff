"""What every kind of bot has in common: a program, a house bot, a model and a remote bot."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self, TypeVar

import trio

from referee.engine.records import LogTag
from referee.options import Value
from referee.service.link import Running
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup

T = TypeVar("T")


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
    call_time: float = 0
    """The seconds that a call may take, if that is not the table's `move_time`."""

    def dollars(self, input_tokens: float, output_tokens: float) -> float:
        for_input, for_output = self.price or (0, 0)
        return (input_tokens * for_input + output_tokens * for_output) / 1e6


class BotHost(Protocol):
    """What a referee offers to the bots that it starts."""

    nursery: trio.Nursery
    setup: Setup

    def shared(self, kind: type[T]) -> T:
        """Return something of which the referee has one, such as its sandbox."""

    def keep_output(self, bot: str, data: bytes, moment: LogTag | None) -> None: ...


@dataclass(frozen=True)
class Bot(ABC):
    """A named competitor. Each kind says here what is true of it, so other code need not guess."""

    name: str
    entry: str = ""
    """How it was entered, to recognise the same tournament again."""
    game: str = ""
    """What `check`, `play` and `compare` try it at, unless they are told."""
    seats: int | None = None
    rules: tuple[tuple[str, Value], ...] = ()
    """These two go with `game`. The rules may include a `preset`."""

    is_guest: ClassVar[bool] = False
    """Whether someone else starts it, so that the runner cannot restart it."""
    is_paid: ClassVar[bool] = False
    """Whether its answers cost money. It is then asked nothing needless, and has no clock."""
    runs_own_code: ClassVar[bool] = False
    """Whether it brings code to this machine, which is what the sandbox is for."""

    @property
    def program_hash(self) -> str:
        """With `entry`, this tells one version from another. It is empty if there are no files."""
        return ""

    @property
    def plays_one_match(self) -> bool:
        """Whether each of its matches needs a new process."""
        return False

    @property
    def turns_at_once(self) -> int:
        """How many turns it can work on, if that is known before it has started."""
        return 0

    def needs_sandbox(self, setup: Setup) -> bool:
        return False

    def objection(self, setup: Setup) -> str | None:
        """Return why it cannot play this game, if it cannot."""
        return None

    def mistake_behind(self, fault: str) -> str:
        """Return what its host must put right in the file, if that is why it faulted."""
        return ""

    async def prepared(self, setup: Setup, say: Callable[[str], None]) -> Self:
        """Return it ready to start, once any packages are fetched and any build is done."""
        return self

    @abstractmethod
    async def start(self, host: BotHost, variables: Mapping[str, str]) -> Running:
        """Start one process of it. The variables say how to reach the referee."""


@dataclass(frozen=True)
class RemoteBot(Bot):
    """A bot that its author starts, and that connects by itself."""

    is_guest = True

    async def start(self, host: BotHost, variables: Mapping[str, str]) -> Running:
        raise InputError(f"{self.name} is started by its author, and not from here")


@dataclass(frozen=True)
class Program(Bot):
    """All that is known of a bot that has files and a command. `ProgramBot` builds and runs it."""

    command: tuple[str, ...] = ()
    folder: Path = Path()
    """Where its files are: at first its author's folder, and later its snapshot or its build."""
    protocol: str = "grpc"
    build: tuple[str, ...] = ()
    params: tuple[tuple[str, Value], ...] = ()
    spans: tuple[Span, ...] = ()
    display: str = ""
    """What its author wants to be called in public, if it is in a `[field]`."""
    shares_its_folder: bool = False
    """Whether it was given as a command, in a folder that can hold other things."""
    files: tuple[str, ...] = ()
    """Patterns for the files that it then needs, besides those that it names and imports."""
    is_archive: bool = False
    runs_in_place: bool = False
    """Whether it runs in its author's folder and not from a snapshot, as a debugger needs."""
    confined: bool = False
    """Whether it plays in the sandbox even when the other bots do not."""
    source: str = ""
    """The hash of its archive, or else of its snapshot once that has been taken."""
    earlier_hash: str = ""
    """What a release without snapshots knew the same files by, in a tournament that it began."""
    origins: tuple[Path, ...] = ()
    """The folders that its snapshot was taken from."""
    is_prepared: bool = False
    packages: Path | None = None
    """Its own Python packages, once they have been fetched."""
    crash_hint: str = ""
    """Something about its files that would explain a crash or a failed build."""

    runs_own_code = True

    @property
    def program_hash(self) -> str:
        return self.earlier_hash or self.source

    @property
    def plays_one_match(self) -> bool:
        return self.protocol == "acpc"

    def needs_sandbox(self, setup: Setup) -> bool:
        return setup.sandbox or self.confined

    def to_json(self) -> dict[str, Any]:
        """Return enough to start it again on this machine."""
        kept = "name", "command", "protocol", "build", "params", "confined", "source"
        shared = {"folder": str(self.folder), "is_loose": self.shares_its_folder}
        return {key: getattr(self, key) for key in kept} | shared

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            data["name"],
            command=tuple(data["command"]),
            folder=Path(data["folder"]),
            protocol=data["protocol"],
            build=tuple(data["build"]),
            params=tuple(map(tuple, data["params"])),
            shares_its_folder=data.get("is_loose", False),
            confined=data.get("confined", False),
            source=data.get("source", ""),
        )


P = TypeVar("P", bound=Program)
