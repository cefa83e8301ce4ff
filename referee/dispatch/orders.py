"""What the dispatcher asks for. A `Notice` is an order to report it."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from referee.dispatch.bot_status import Trouble
from referee.engine.records import Fixture, LogTag, Notice, Record
from referee.errors import RefereeError


class Start(NamedTuple):
    """Start a process. `Joined` or `Broke` should follow."""

    process: int
    bot: str


class Send(NamedTuple):
    process: int
    message: bytes
    finished_a_game: bool = False
    """Whether it has finished a game since its last message, which renews limits per game."""
    log_tags: Sequence[LogTag | None] = ()
    """What will follow each mark that the message asks for."""


class Rest(NamedTuple):
    """The process has answered all that it was asked."""

    process: int


class Measure(NamedTuple):
    process: int


class Drop(NamedTuple):
    """End a process that has faulted, and reply with `Ended`. The dispatcher starts the next."""

    process: int
    trouble: Trouble


class Release(NamedTuple):
    """Let a process go, politely. Nothing more need be said of it."""

    process: int
    last_words: Send | None = None
    """The ends of games that it has still to hear."""
    seconds: float = 0
    """The time that it may take over them."""


class GameEnded(NamedTuple):
    """Pass a finished game on to whoever asked for its fixture."""

    fixture: Fixture
    record: Record


class Closed(NamedTuple):
    """A fixture is over, or was given up because a guest had left or for an `error`."""

    fixture: Fixture
    error: RefereeError | None = None
    fault: Trouble | None = None
    """The fault that cut a rehearsal short, if one did."""


Order: TypeAlias = Start | Send | Rest | Measure | Drop | Release | GameEnded | Closed | Notice
