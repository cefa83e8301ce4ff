"""How far is `searcher` above `planner`?

python -m benchmarks.searching GAME SEATS BLOCKS SAMPLES
"""

import sys

from benchmarks.in_process import house_chooser
from referee.game import NOBODY
from referee.games import registry
from referee.ruleset import Ruleset
from referee.service.referee import welcome
from referee.table import Table
from tournaments.authoring.comparing import Question
from tournaments.house.in_process import InProcessBot
from tournaments.model.schedule.matches import rotations
from tournaments.model.setup import Setup
from tournaments.results.ratings.duels import Result


def lead(game: str, seats: int, blocks: int, samples: int) -> str:
    """With `planner` in every other side, over matches of one game."""
    setup = Setup.of(Ruleset.of(registry.load(game), seats), games=1)
    names = ["searcher", *(f"planner {n}" for n in range(1, setup.group_size))]
    duel = Question((None, None), (None, None), 0.05, 0.05).duel(setup)
    for block in range(blocks):
        mine, theirs = [], []
        for fixture in rotations(block, names, b"searching", True, (), setup.sides):
            table = Table(setup.ruleset(), fixture)
            choosers = [
                InProcessBot(name, welcome(setup.terms()), samples).choose
                if name == "searcher"
                else house_chooser(setup, "planner")
                for name in fixture.bots
            ]
            while table.to_move != NOBODY:
                table.play(choosers[table.to_move](table))
            results = list(map(Result, table.places(), table.scores() or [0] * seats))
            mine += [results[fixture.bots.index(names[0])]] * len(names[1:])
            theirs += [results[fixture.bots.index(name)] for name in names[1:]]
        duel.add(mine, theirs)
    return "{} ({})".format(*duel.figures())


if __name__ == "__main__":
    print(*sys.argv[1:], lead(sys.argv[1], *map(int, sys.argv[2:5])))
