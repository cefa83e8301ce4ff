"""Plays two bots against each other until a sequential test can tell which is better."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from referee.records import Record
from tournaments.authoring import casual
from tournaments.authoring.verdict import Comparison
from tournaments.model.setup import Tournament
from tournaments.model.text import plural
from tournaments.results.ratings.breakdowns import score_interval
from tournaments.results.ratings.sequential import SequentialTest, elo_of
from tournaments.running import runner
from tournaments.running.progress import Progress, Tracker


def compare(
    tournament: Tournament,
    test: SequentialTest,
    max_games: int,
    folder: Path,
    options: runner.Options,
    callback: Callable[[Progress], None] | None,
) -> Comparison:
    """Of the tournament's first two bots."""
    block = tournament.setup.seats * tournament.setup.games
    setup = replace(tournament.setup, rounds=max(1, max_games // block))
    judge = _Judge(setup.bots[0], setup.bots[1], block, test, callback)
    judge.say(
        f"{judge.bot} against {judge.rival}: {setup.game} at {setup.seats} seats, kept in {folder}"
    )
    # Few tables, so that few games are played that the test will never need.
    options = replace(options, tables=256, longest_shift=32)
    casual.run(replace(tournament, setup=setup), folder, options, judge)
    found = judge.bot, judge.rival, test.verdict, *judge.elo()
    return Comparison(*found, judge.games, folder, judge.sentence())


class _Judge(Tracker):
    """Blocks are taken in the order dealt. Quick blocks finish first, and might not be typical."""

    def __init__(
        self,
        bot: str,
        rival: str,
        block_games: int,
        test: SequentialTest,
        callback: Callable[[Progress], None] | None,
    ) -> None:
        super().__init__(callback)
        self.bot, self.rival, self.test = bot, rival, test
        self._block_games = block_games
        self._open: dict[int, list[float]] = defaultdict(list)

    @property
    def games(self) -> int:
        return self.test.blocks * self._block_games

    def game(self, record: Record) -> bool:
        """True once the test has decided."""
        mine, theirs = (record.places[record.bots.index(name)] for name in (self.bot, self.rival))
        self._open[record.block].append(1.0 if mine < theirs else 0.5 if mine == theirs else 0.0)
        test = self.test
        while test.verdict is None and len(self._open[test.blocks + 1]) == self._block_games:
            test.add(sum(self._open.pop(test.blocks + 1)) / self._block_games)
        super().game(record)
        return test.verdict is not None

    def elo(self) -> tuple[float, float, float]:
        """The difference and its 95% interval. A clean sweep counts as half a game short of one."""
        test, edge = self.test, 0.5 / self.games
        squares = test.squares * self._block_games**2
        low, high = score_interval(test.mean, self.games, test.blocks, squares)
        mean, low, high = (
            elo_of(min(max(each, edge), 1 - edge)) for each in (test.mean, low, high)
        )
        return mean, low, high

    def sentence(self) -> str:
        verdict = {
            True: f"{self.bot} is better than {self.rival}",
            False: f"{self.bot} is not better than {self.rival}",
            None: f"The budget ran out before {self.bot} and {self.rival} could be told apart",
        }[self.test.verdict]
        mean, low, high = map(round, self.elo())
        if self.test.verdict is False and mean > 0:
            verdict += f" by {self.test.elo1:g} Elo or more"
        interval = f"95% interval {low:+} to {high:+}"
        return f"{verdict}: {mean:+} Elo ({interval}) after {self.games:,} games."

    def status(self) -> str:
        if not self.test.blocks:
            return plural(self.done, "game")
        (mean, low, high), (lower, upper) = self.elo(), self.test.bounds
        return (
            f"{self.done:,} games, {mean:+.0f} Elo ({low:+.0f} to {high:+.0f}), "
            f"evidence {self.test.evidence:+.2f} (stops at {lower:+.2f} or {upper:+.2f})"
        )
