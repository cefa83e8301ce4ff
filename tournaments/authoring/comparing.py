"""Feeds one bot's block scores against another into a sequential test."""

from collections import defaultdict

from referee.records import Record
from tournaments.results.ratings.breakdowns import score_interval
from tournaments.results.ratings.sequential import SequentialTest, elo_of


class Comparison:
    """Blocks are taken in the order dealt. Quick blocks finish first, and might not be typical."""

    def __init__(self, bot: str, rival: str, block_games: int, test: SequentialTest) -> None:
        self.bot, self.rival, self.test = bot, rival, test
        self._block_games = block_games
        self._open: dict[int, list[float]] = defaultdict(list)

    @property
    def games(self) -> int:
        return self.test.blocks * self._block_games

    def add(self, record: Record) -> bool:
        """True once the test has decided."""
        mine, theirs = (record.places[record.bots.index(name)] for name in (self.bot, self.rival))
        self._open[record.block].append(1.0 if mine < theirs else 0.5 if mine == theirs else 0.0)
        test = self.test
        while test.verdict is None and len(self._open[test.blocks + 1]) == self._block_games:
            test.add(sum(self._open.pop(test.blocks + 1)) / self._block_games)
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
