"""A final's headline says what its games show, and no more."""

import numpy as np
import pytest

from tournaments.contest.finals import results
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.tally import Tally

NAMES = ["Ana v1", "Bo v1", "planner"]


@pytest.mark.parametrize(
    ("wins", "headline", "remark"),
    [
        ({(0, 1): (45, 15)}, "Ana v1 won the final.", ""),
        ({(0, 1): (30, 30)}, "Ana v1 and Bo v1 tied in the final.", ""),
        ({(0, 1): (31, 29)}, "Ana v1 leads the final, with no clear winner.", "% sure"),
        ({(0, 1): (50, 10), (2, 0): (50, 10)}, "Ana v1 won the final.", "win, finished higher"),
        ({(2, 0): (50, 10)}, "Ana v1 was the only entrant in the final.", "which cannot win"),
    ],
)
def test_the_headline(wins, headline, remark):
    games = [
        (pair, places)
        for pair, (won, lost) in wins.items()
        for places in [(1, 2)] * won + [(2, 1)] * lost
    ]
    tally = Tally(3)
    tally.add(np.arange(len(games)), *map(np.array, zip(*games, strict=True)))
    said = results.verdict(Ranking.of(tally, NAMES), NAMES[:2], "the final")
    assert said[0] == headline and remark in said[1] and bool(said[1]) == bool(remark)
