"""An executor with no processes, for testing schedules and the loop on virtual time."""

import trio

from referee.engine.match import Match
from referee.game import NOBODY
from referee.games import registry
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from referee.service.referee import welcome
from tournaments.execution.executors.executor import Executor
from tournaments.house.in_process import InProcessBot
from tournaments.model.setup import Setup
from tournaments.model.sizes import total_blocks
from tournaments.model.stretches import Stretch
from tournaments.schedules.fixed import fixed_schedule


def setup_of(game, bots, seats=2, **settings):
    return Setup.of(Ruleset.of(registry.load(game), seats), tuple(bots), **settings)


def schedule_of(setup, secret=b"tests"):
    return fixed_schedule(setup, [Stretch(1, total_blocks(setup), "", secret)])


class InProcessExecutor(Executor):
    """Each bot is the house bot that the first word of its name gives."""

    def __init__(self, setup, seconds_a_match=0):
        self.setup, self.seconds_a_match = setup, seconds_a_match
        self.deals_between_stops = [[]]

    async def play(self, blocks, on_record):
        for block in blocks.blocks:
            for fixture in block:
                await trio.sleep(self.seconds_a_match)
                self.deals_between_stops[-1].append(fixture.deal)
                for record in self.games_of(fixture):
                    on_record(record)

    def games_of(self, fixture):
        feed = Feed(match := Match(self.setup.ruleset(), fixture))
        hello = welcome(self.setup.table_settings())
        seats = [InProcessBot(name.split()[0], hello) for name in fixture.bots]
        while True:
            while match.to_move != NOBODY:
                match.play(seats[match.to_move].choose(feed))
            yield (record := feed.finish_game())
            if self.setup.is_last_of_match(record):
                return
            match.next_game()

    async def stop_bots(self):
        self.deals_between_stops.append([])
