"""Plays house bots against each other with no processes, for experiments that need many games."""

from collections.abc import Callable, Sequence

from referee.engine.match import Match
from referee.engine.records import Fixture, Record
from referee.game import NOBODY, Move
from referee.protocol.feed import Feed
from referee.service.referee import welcome
from tournaments.house.in_process import InProcessBot
from tournaments.model.setup import Setup

Chooser = Callable[[Feed], Move]


def play_match(
    setup: Setup,
    fixture: Fixture,
    choosers: Sequence[Chooser],
) -> list[Record]:
    feed, games = Feed(Match(setup.ruleset(), fixture)), list[Record]()
    while not (games and setup.is_last_of_match(games[-1])):
        if games:
            feed.match.next_game()
        while (seat := feed.match.to_move) != NOBODY:
            feed.match.play(choosers[seat](feed))
        games.append(feed.finish_game(feed.match.record()))
    return games


def house_chooser(setup: Setup, name: str) -> Chooser:
    return InProcessBot(name, welcome(setup.table_settings())).choose
