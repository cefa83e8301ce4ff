"""How far is `searcher` above `planner`?

python -m benchmarks.searching GAME SEATS BLOCKS SAMPLES
"""

import sys

from benchmarks.in_process import house_chooser
from referee.engine.match import Match
from referee.game import NOBODY
from referee.games import registry
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from referee.service.referee import welcome
from tournaments.house.in_process import InProcessBot
from tournaments.model.setup import Setup
from tournaments.ratings.duels import Hypotheses, Result
from tournaments.schedules.blocks import rotations


def lead(game: str, seats: int, blocks: int, samples: int) -> str:
    """With `planner` in every other side, over matches of one game."""
    setup = Setup.of(Ruleset.of(registry.load(game), seats), games=1)
    names = ["searcher", *(f"planner {n}" for n in range(1, setup.group_size))]
    duel = Hypotheses().duel(setup)
    for block in range(blocks):
        mine, theirs = [], []
        for fixture in rotations(block, names, b"searching", True, (), setup.sides):
            feed = Feed(match := Match(setup.ruleset(), fixture))
            choosers = [
                InProcessBot(name, welcome(setup.table_settings()), samples).choose
                if name == "searcher"
                else house_chooser(setup, "planner")
                for name in fixture.bots
            ]
            while match.to_move != NOBODY:
                match.play(choosers[match.to_move](feed))
            results = list(map(Result, match.places(), match.scores() or [0] * seats))
            mine += [results[fixture.bots.index(names[0])]] * len(names[1:])
            theirs += [results[fixture.bots.index(name)] for name in names[1:]]
        duel.add(mine, theirs)
    return "{} ({})".format(*duel.figures())


if __name__ == "__main__":
    print(*sys.argv[1:], lead(sys.argv[1], *map(int, sys.argv[2:5])))
