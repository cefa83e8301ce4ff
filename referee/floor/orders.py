"""What the floor asks for. A `Record` or a `Notice` is an order to report it."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from referee.errors import RefereeError
from referee.floor.conduct import Trouble
from referee.records import Fixture, Moment, Notice, Record


class Start(NamedTuple):
    """Start a process. `Joined` or `Broke` should follow."""

    process: int
    bot: str


class Send(NamedTuple):
    process: int
    message: bytes
    afresh: bool = False
    """Whether it has finished a game since its last message, which renews limits per game."""
    moments: Sequence[Moment | None] = ()
    """What will follow each mark that the message asks for."""


class Rest(NamedTuple):
    """The process has answered all that it was asked."""

    process: int


class Measure(NamedTuple):
    process: int


class Drop(NamedTuple):
    """End a process that has faulted, and reply with `Ended`. The floor starts the next."""

    process: int
    trouble: Trouble


class Release(NamedTuple):
    """Let a process go, politely. Nothing more need be said of it."""

    process: int
    last_words: Send | None = None
    """The ends of games that it has still to hear."""
    seconds: float = 0
    """The time that it may take over them."""


class Closed(NamedTuple):
    """A fixture is over, or was given up because a guest had left or for an `error`."""

    fixture: Fixture
    error: RefereeError | None = None
    outcome: str | Trouble | None = None
    """Of a rehearsal: the chosen move's text, or the fault."""
    answers: Sequence[str] = ()
    """And what it chose at every turn."""


Order: TypeAlias = Start | Send | Rest | Measure | Drop | Release | Closed | Record | Notice
