"""Who meets whom: what is true of each schedule, a tournament's stages, and how they changed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import ceil, comb
from typing import NamedTuple

from referee.cards import Hands
from tournaments.model.text import listed, plural

STAGED = "stages"
COMBINED = "combined"
"""The schedule of several runs that are read as one. Each of its rounds is one block."""
MORE_BLOCKS = 3
"""The most blocks that are added to a level tie of a knock-out, before a lot decides it."""


def knockout_rounds(bots: int, size: int) -> Iterator[tuple[int, int]]:
    """Yield each round's number of tables, and how many bots go out in it.

    Up to half of a table goes out. The first rounds bring the field down to a table's size times a
    power of two, and the best seeds sit those out.
    """
    while bots > size:
        full, each = size, size // 2
        while 2 * full < bots:
            full *= 2
        tables = min(bots // size, ceil((bots - full) / each))
        yield tables, (out := min(bots - full, tables * each))
        bots -= out
    yield 1, size - 1


@dataclass(frozen=True)
class ScheduleKind:
    """What is true of a schedule. Other code asks this, and never compares a schedule's name."""

    groups: Callable[[int, int, int], int] = lambda bots, size, _: comb(bots, size)
    """Given the bots, a table's size and the challengers, it returns the groups in a round.

    For a knock-out, it returns all the ties that there can be.
    """
    ends: bool = True
    has_challengers: bool = False
    is_balanced: bool = False
    """Whether each bot plays about one block in a round, whatever its results."""
    pairs_by_points: bool = False
    lives: int = 0
    """How many ties a bot must lose to be out. It is 0 where nobody goes out."""

    @property
    def reads_results(self) -> bool:
        return self.pairs_by_points or self.lives > 0


STAGE_SCHEDULES: Mapping[str, ScheduleKind] = {
    "round-robin": ScheduleKind(),
    "gauntlet": ScheduleKind(
        lambda bots, size, challengers: challengers * comb(bots - challengers, size - 1),
        has_challengers=True,
    ),
    "balanced": ScheduleKind(lambda bots, size, _: ceil(bots / size), is_balanced=True),
    "swiss": ScheduleKind(lambda bots, size, _: bots // size, pairs_by_points=True),
    "knockout": ScheduleKind(
        lambda bots, size, _: sum(tables for tables, _ in knockout_rounds(bots, size)), lives=1
    ),
    # The last tie is played only if the unbeaten bot loses the final.
    "double-knockout": ScheduleKind(lambda bots, *_: 2 * bots - 1, lives=2),
}
"""The schedules that a file can name."""
_KINDS = {
    **STAGE_SCHEDULES,
    STAGED: ScheduleKind(),
    COMBINED: ScheduleKind(lambda *_: 1),
    "ladder": ScheduleKind(ends=False),
}


class Stage(NamedTuple):
    """A part of a tournament with one schedule. It is hashed as a list, in this order."""

    schedule: str
    rounds: int
    """In a knock-out, this is the number of blocks in each tie."""
    advance: int = 0
    """How many of its bots go on to the next stage. 0 is all of them."""
    challengers: tuple[str, ...] = ()

    @property
    def kind(self) -> ScheduleKind:
        return _KINDS[self.schedule]

    def __str__(self) -> str:
        length = f"{plural(self.rounds, 'block')} a tie" if self.kind.lives else ""
        going_on = f", {self.advance} go on" if self.advance else ""
        return f"{self.schedule} ({length or plural(self.rounds, 'round')}{going_on})"


class Extension(NamedTuple):
    """What changed between two rounds. It is hashed as a list, in this order."""

    rounds_before: int
    games_before: int
    joined: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    """These two include the new and the old version of a bot that is `replaced`."""
    is_early: bool = False
    """Whether the withdrawn bots had games left in the earlier rounds. Those are never played."""
    returned: tuple[str, ...] = ()
    replaced: tuple[tuple[str, str], ...] = ()
    """Each old version, with the new one that takes its place."""
    rounds_had: tuple[tuple[str, int], ...] = ()
    """A bot that joins or returns makes up the earlier rounds, apart from so many at the start."""
    stages_before: tuple[Stage, ...] = ()
    blocks_before: int = 0
    """These two are given only in a tournament with stages."""

    def owed(self, index: int) -> list[str]:
        """Return the bots that are to make up an earlier round, which is counted from 0."""
        had = dict(self.rounds_had)
        return [bot for bot in (*self.joined, *self.returned) if had.get(bot, 0) <= index]

    def in_words(self, stages: tuple[Stage, ...], shown: Callable[[str], str]) -> str:
        """Say what changed and when. `stages` are those that followed."""
        versions = {bot for pair in self.replaced for bot in pair}
        early = ", with games unplayed" if self.is_early else ""
        moves = {"joined": self.joined, "came back": self.returned, "withdrew": self.withdrawn}
        changes = [
            f"{listed(names)} {verb}"
            for verb, bots in moves.items()
            if (names := [shown(bot) for bot in bots if bot not in versions])
        ]
        changes += [f"{shown(new)} took over from {shown(old)}" for old, new in self.replaced]
        if stages != self.stages_before:
            changes.append(f"the stages became {', then '.join(map(str, stages))}")
        when = f"round {self.rounds_before:,} ({plural(self.games_before, 'game')})"
        return f"After {when}, {listed(changes) if changes else 'rounds were added'}{early}."


@dataclass(frozen=True)
class Format:
    """Who meets whom, how often, and on which deals."""

    schedule: str = "round-robin"
    rounds: int = 1
    challengers: tuple[str, ...] = ()
    duplicate: bool = True
    deals: tuple[Hands, ...] = ()
    common_deals: bool = False
    """Whether a gauntlet's challengers get the same deals as each other."""
    timed: bool = False
    """Whether the clock decides how many rounds there are. `rounds` is then those dealt so far."""
    pool: int = 0
    """In a balanced schedule, the most bots that meet each other for some rounds on end."""
    stages: tuple[Stage, ...] = ()
    """They go with the schedule `STAGED`, whose pairings follow from the results."""
    seeding: str = ""
    """How stages are seeded: in the `order` of the bots, or by `lot`.

    It is empty where release 2.0 began them, and they then keep that release's rules.
    """
    extensions: tuple[Extension, ...] = ()
    """`rounds`, `challengers`, `stages` and the setup's `bots` take all of these in."""

    @property
    def kind(self) -> ScheduleKind:
        return _KINDS[self.schedule]

    @property
    def has_swiss(self) -> bool:
        return any(stage.kind.pairs_by_points for stage in self.stages)
