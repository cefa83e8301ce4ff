"""A bot's faults, and when they put it on probation or on the bench."""

from dataclasses import dataclass, field
from typing import NamedTuple

from croupier.v1 import referee_pb2 as pb
from referee.protocol.encoder import Extras

MAX_CONCURRENCY = 1024
MAX_BATCH = 4096
FAULTS_TO_BENCH = 5
FAILED_STARTS_TO_BENCH = 2
WARM_UP_TRIES = 2
"""After so many faults in a row at its warm-up, a bot's processes go straight into play."""
EXCUSES = 3
"""How often a bot is let off for the machine's doing, before it next finishes a game."""
MARKED_TURNS = 10_000
"""Marks cost a little. A bot that is silent for this many turns gets none, until it prints."""


@dataclass(frozen=True)
class Trouble:
    """A fault that has not been charged to a game yet."""

    kind: str
    detail: str
    excused: bool = False
    """Whether it was the machine that ended the process."""


class Wishes(NamedTuple):
    """How a bot has said, in its hello, that it wants to be asked."""

    concurrency: int = 0
    """How many turns it may have open over all of its processes. 0 is one batch for each."""
    batch_size: int = 0
    extras: Extras | None = None
    stateless: bool = False
    skips_ends: bool = False

    @classmethod
    def of(cls, hello: pb.Hello) -> "Wishes":
        extras = Extras(hello.wants_text, hello.wants_history)
        return cls(
            min(hello.concurrency, MAX_CONCURRENCY) if hello.concurrency > 1 else 0,
            min(max(hello.batch_size, 0), MAX_BATCH),
            extras if any(extras) else None,
            hello.stateless,
            hello.skips_ends,
        )

    @property
    def turns_at_once(self) -> int:
        """How many open turns it can make use of."""
        return max(self.concurrency, self.batch_size)


@dataclass
class BotStatus:
    """One bot's record, shared by all of its processes.

    A bot with many tables open meets its rare bugs early, before any game can finish. So after a
    fault it is on probation: it plays one table at a time, and only faults there add to its
    streak. Finishing a game clears the streak.

    A bot with a concurrency is too slow for that. Its streak grows only with a fault at a turn that
    was sent after the last one was counted.
    """

    bot: str
    guest: bool
    """Whether someone else starts it, so that the referee can only wait for it."""
    single: bool = False
    """Whether a process of it can play only one match."""
    untimed: bool = False
    """Whether it has no clock, because it is Croupier's own code that waits on a server."""
    wishes: Wishes = field(default_factory=Wishes)
    """Those of its latest process."""
    streak: int = 0
    failed_starts: int = 0
    failed_warm_ups: int = 0
    excuses: int = 0
    benched: str = ""
    """The kind of fault for which it was benched. Its remaining games are forfeited as that."""
    last_trouble: Trouble | None = None
    slow: bool = False
    """Whether its latest turns each took longer than a batch should."""
    start_up: float = 0.0
    slowest: float = 0.0
    """Its longest start-up and its longest silence, in seconds."""
    turns: int = 0
    prints: bool = False
    ends_heard: int = 0
    seconds_for_ends: float = 0.0
    """The ends of games that it has heard, and the silences that followed them."""

    @property
    def needs_warm_up(self) -> bool:
        return not (self.single or self.untimed) and self.failed_warm_ups < WARM_UP_TRIES

    @property
    def pace_of_ends(self) -> float:
        """The seconds that are ample for the bot to hear one game end, by what it has needed so
        far.
        """
        return 2 * self.seconds_for_ends / max(self.ends_heard, 1) + 0.005

    @property
    def is_marked(self) -> bool:
        return not self.guest and (self.prints or self.turns < MARKED_TURNS)

    @property
    def on_probation(self) -> bool:
        return self.streak > 0 and not self.benched and not self.wishes.concurrency

    def should_be_benched(self) -> bool:
        return self.streak >= FAULTS_TO_BENCH or self.failed_starts >= FAILED_STARTS_TO_BENCH

    def is_excused(self, trouble: Trouble) -> bool:
        self.excuses += trouble.excused
        return trouble.excused and self.excuses <= EXCUSES

    def clear(self) -> None:
        self.streak = self.failed_starts = self.failed_warm_ups = self.excuses = 0
        self.benched = ""
