"""A setup, with the bots and the other private parts that are needed to play it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tournaments.model.bots import Bot
from tournaments.model.formats import Stage
from tournaments.model.people import Student
from tournaments.model.setup import NO_BUDGET, Setup, Spending


@dataclass(frozen=True)
class Tournament:
    setup: Setup
    bots: tuple[Bot, ...]
    seed: str | None = None
    private: tuple[Path, ...] = ()
    """The tournament file and the deals file, which no sandboxed bot may see."""
    duration: float = 0
    """Seconds of play, if it is `timed`. Its `rounds` are then the most."""
    students: tuple[Student, ...] = ()
    """Those behind a folder of submissions, whose bots have their names."""
    passed_over: tuple[str, ...] = ()
    """A line for each file in that folder that does not count, with the reason."""
    unstated: frozenset[str] = frozenset()
    """The keys that its file leaves to their defaults."""
    one_off: bool = False
    """Whether it has no file. Its field cannot change, and none of its deals is held back."""
    budget: Spending = NO_BUDGET
    final_stages: tuple[Stage, ...] = ()
    """The stages of a contest's final."""
    title: str = ""

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Return it with new names for some bots. One whose new name is empty is left out."""

        def each_of(bots: Sequence[str]) -> tuple[str, ...]:
            return tuple(filter(None, (names.get(bot, bot) for bot in bots)))

        form = self.setup.format
        stages = tuple(s._replace(challengers=each_of(s.challengers)) for s in form.stages)
        setup = self.setup.with_format(challengers=each_of(form.challengers), stages=stages)
        bots = (replace(bot, name=names.get(bot.name, bot.name)) for bot in self.bots)
        return replace(
            self,
            setup=replace(setup, bots=each_of(setup.bots)),
            bots=tuple(bot for bot in bots if bot.name),
        )
