"""Plays house bots against each other with no processes, for experiments that need many games."""

from collections.abc import Callable, Sequence

import numpy as np

from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import NOBODY, Move
from referee.protocol.feed import Feed
from referee.service.referee import welcome
from tournaments.house.in_process import InProcessBot
from tournaments.model.setup import Setup
from tournaments.ratings.standings import Ratings
from tournaments.ratings.tally import Tally
from tournaments.schedules.blocks import rotations

Chooser = Callable[[Feed], Move]


def play_match(
    setup: Setup,
    fixture: Fixture,
    choosers: Sequence[Chooser],
) -> list[tuple[int, ...]]:
    """Each game's places."""
    feed, places = Feed(Match(setup.ruleset(), fixture)), []
    for number in range(1, setup.games + 1):
        if number > 1:
            feed.match.next_game()
        while (seat := feed.match.to_move) != NOBODY:
            feed.match.play(choosers[seat](feed))
        places.append(feed.finish_game().places)
    return places


def house_chooser(setup: Setup, name: str) -> Chooser:
    return InProcessBot(name, welcome(setup.table_settings())).choose


def ledge_false_alarms(trials: int, blocks: int = 20) -> float:
    """How often two bots at Ledge are declared different, when no deal is played twice."""
    setup, alarms = Setup("ledge", 2, 1, {}, ("0", "1")), 0
    flip: Chooser = lambda feed: feed.match.state.moves()[0]  # noqa: E731
    for trial in range(trials):
        matches = [
            fixture
            for block in range(1, blocks + 1)
            for fixture in rotations(block, setup.bots, str(trial).encode(), duplicate=False)
        ]
        tally = Tally(2)
        tally.add(
            np.array([fixture.block for fixture in matches]),
            np.array([list(map(int, fixture.bots)) for fixture in matches]),
            np.array([play_match(setup, fixture, [flip, flip])[0] for fixture in matches]),
        )
        best, other = Ratings(tally).standings(setup.bots)
        alarms += best.low > other.high
    return alarms / trials
