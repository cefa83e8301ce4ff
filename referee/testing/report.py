"""Runs the checks for a game with no test framework, as `croupier check` does."""

from collections.abc import Iterator
from typing import NamedTuple

from referee.errors import ANYTHING, blame
from referee.game import Game
from referee.simulation import has_own_sampler
from referee.testing import GameChecks, Knowledge
from referee.testing.random_play import positions


class Result(NamedTuple):
    name: str
    problem: str
    """It is empty if the check passed."""


class Checkup(GameChecks):
    """It takes the game's own word for which events show their cards."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def results(self) -> Iterator[Result]:
        """Yield the result of each check. If no game can be played, that is the only one."""
        yield (first := self._run("random games can be played", "_learn_what_is_shown"))
        for method in () if first.problem else dir(self):
            if method.startswith("test_") and (
                "sample" not in method or has_own_sampler(self.game)
            ):
                yield self._run(method.removeprefix("test_").replace("_", " "), method)

    def _run(self, name: str, method: str) -> Result:
        try:
            getattr(self, method)()
        except AssertionError as error:
            return Result(name, str(error) or str(blame(self.game.name, error)))
        except ANYTHING as error:
            return Result(name, str(blame(self.game.name, error)))
        return Result(name, "")

    def _learn_what_is_shown(self) -> None:
        public, private, sees_hand = set[str](), set[str](), False
        for ruleset, played, _ in self._matches():
            first = next(positions(ruleset, played)).match
            sees_hand |= any(pile.owner == 0 and pile.cards for pile in first.view(0).piles)
            for length in range(1, len(played) + 1):
                *_, feed = positions(ruleset, played[:length])
                for event in (each for each in feed.match.events if each.cards):
                    if event.public:
                        public.add(event.kind)
                    elif event.seen_by:
                        private.add(event.kind)
        self.knowledge = Knowledge(sees_hand, sorted(public), sorted(private))
