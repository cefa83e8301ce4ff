"""What the dispatcher is told. A process is known by a number, and its own are positive."""

from collections.abc import Collection
from typing import NamedTuple, TypeAlias

from referee.dispatch.bot_status import Trouble, Wishes
from referee.dispatch.clock import Usage
from referee.dispatch.settings import Capacity
from referee.dispatch.table import Rehearsal
from referee.engine.records import Fixture


class Enter(NamedTuple):
    """Let a bot be seated, with a clean record."""

    bot: str
    guest: bool = False
    single: bool = False
    untimed: bool = False


class Open(NamedTuple):
    """Play a match, as soon as there is room for its bots' processes."""

    fixture: Fixture
    rehearsal: Rehearsal | None = None


class Dismiss(NamedTuple):
    """End those of these bots' processes that have no table."""

    bots: Collection[str]


class Resize(NamedTuple):
    capacity: Capacity


class Joined(NamedTuple):
    """A process has said hello, and been welcomed."""

    process: int
    bot: str
    wishes: Wishes = Wishes()


class Heard(NamedTuple):
    process: int
    message: bytes
    arrived: float


class Broke(NamedTuple):
    """A process has exited, hung up or botched its hello."""

    process: int
    trouble: Trouble


class Ended(NamedTuple):
    """The reply to `Drop`: the process is gone, and this is the full account of why."""

    process: int
    trouble: Trouble


class Measured(NamedTuple):
    """The reply to `Measure`."""

    process: int
    usage: Usage


class Printed(NamedTuple):
    bot: str


class Tick(NamedTuple):
    """Time has passed. `Dispatcher.next_tick` says how soon one is needed."""


DispatcherEvent: TypeAlias = (
    Enter | Open | Dismiss | Resize | Joined | Heard | Broke | Ended | Measured | Printed | Tick
)
