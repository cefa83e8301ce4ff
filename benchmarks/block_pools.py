"""Real blocks of real games, played once and then drawn from for any number of tournaments.

Blocks are independent of each other. So a tournament whose blocks are drawn from a large pool is
like one that is played afresh, and the pool's own long run is its exact truth.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from benchmarks.in_process import Chooser, house_chooser, play_match
from referee.game import Move, RangedMove
from referee.games import registry
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from tournaments.model.setup import Setup
from tournaments.ratings.tally import Ints
from tournaments.schedules.blocks import rotations
from tournaments.store.whole_blocks import Results


class Kind(NamedTuple):
    """A kind of result, and a game that has it."""

    game: str
    seats: int
    games: int
    blocks: int
    """How many blocks are played for each mix of skills at a table."""
    rank_by: str
    target: int = 0

    @cache  # noqa: B019 (there are only a few)
    def setup(self) -> Setup:
        rules = {"target": self.target} if self.target else {}
        ruleset = Ruleset.of(registry.load(self.game), self.seats, rules)
        return Setup.of(ruleset, games=self.games, rank_by=self.rank_by)


KINDS = {
    "places, two seats": Kind("thirteen", 2, 4, 600, "places"),
    "places, four seats": Kind("thirteen", 4, 2, 200, "places"),
    "zero-sum scores": Kind("holdem", 2, 20, 600, "scores"),
    "other scores": Kind("hearts", 4, 1, 300, "scores"),
    "partners": Kind("spades", 4, 2, 400, "scores"),
    "matches": Kind("spades", 4, 20, 300, "matches", target=150),
}


def _chooser(setup: Setup, skill: float, rng: random.Random) -> Chooser:
    """With the chance `skill` it plays as `planner` does, and otherwise at random."""
    planner = house_chooser(setup, "planner")

    def choose(feed: Feed) -> Move:
        if rng.random() < skill:
            return planner(feed)
        move = rng.choice(feed.match.legal_moves())
        if not isinstance(move, RangedMove):
            return move
        # Most raises are small and a few are huge, so that the scores have heavy tails.
        return move.at(round(move.least * (move.most / move.least) ** rng.random() ** 3))

    return choose


def _played(kind: Kind, skills: tuple[float, ...]) -> Iterator[Results]:
    """Yield blocks in which each bot's number is its index in `skills`."""
    setup, rng = kind.setup(), random.Random(str(skills))
    names = list(map(str, range(len(skills))))
    for block in range(1, kind.blocks + 1):
        seated = rng.sample(names, len(names))
        games = [
            game
            for match in rotations(block, seated, str(skills).encode(), True, (), setup.sides)
            for game in play_match(
                setup, match, [_chooser(setup, skills[int(bot)], rng) for bot in match.bots]
            )
        ]
        none = np.zeros((len(games), setup.seats), np.int64)
        columns: list[Any] = [
            *np.array([(0, 0, each.number, setup.is_last_of_match(each)) for each in games]).T,
            np.array([list(map(int, each.bots)) for each in games]),
            np.array([each.places for each in games]),
            *[none] * 3,
            np.array([each.scores or () for each in games], float),
            np.array([each.luck or () for each in games], float),
        ]
        yield Results(*columns)


@cache
def _pool(kind: Kind, skills: tuple[float, ...]) -> list[Results]:
    return list(_played(kind, skills))


def drawn(
    kind: Kind, skills: Sequence[float], groups: Sequence[Sequence[int]], rng: random.Random
) -> Results:
    """Return one block for each group of bots. `skills` has every bot's."""
    tables = [sorted(group, key=lambda bot: (skills[bot], rng.random())) for group in groups]
    blocks = [rng.choice(_pool(kind, tuple(skills[bot] for bot in each))) for each in tables]
    games = Results(*map(np.concatenate, zip(*(vars(b).values() for b in blocks), strict=True)))
    index: Ints = np.arange(len(blocks)).repeat([len(each.block) for each in blocks])
    bots = np.array(tables)[index[:, None], games.bots]
    return Results(**vars(games) | {"block": index + 1, "unit": index + 1, "bots": bots})
