import numpy as np
import pytest

from benchmarks.verdicts import NOISES, score_errors
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.tally import Tally


def rate(groups, scores, bots=None):
    groups, scores = np.array(groups), np.array(scores, float)
    tally = Tally(bots or int(groups.max()) + 1, by_scores=True)
    tally.add(np.arange(len(groups)), groups, -scores, scores)
    return {int(row.bot): row for row in Ranking.of(tally, list(map(str, range(tally.bots)))).rows}


def test_in_a_whole_round_robin_a_score_is_the_plain_mean_even_if_scores_do_not_sum_to_zero():
    groups = np.array([(0, 1, 2), (3, 1, 0), (0, 2, 3), (2, 3, 1)] * 5)
    scores = np.random.default_rng(0).normal(50, 30, groups.shape)
    rows = rate(groups, scores)
    for bot in range(4):
        assert rows[bot].score == pytest.approx(scores[groups == bot].mean(), abs=1e-4)
    assert [row.score for row in rows.values()] == sorted(
        (r.score for r in rows.values()), reverse=True
    )


def test_a_bot_that_met_only_weak_rivals_is_not_flattered():
    """0 takes 10 from 1, which takes 30 from 3. So 2 is worse than 0, though it wins more."""
    rows = rate([(0, 1), (1, 3), (2, 3)] * 30, [(10, -10), (30, -30), (20, -20)] * 30)
    assert list(rows) == [0, 1, 2, 3] and rows[0].score == pytest.approx(70 / 3, abs=1e-3)


def test_winning_often_is_not_winning():
    rows = rate([(0, 1)] * 400, [(1, -1), (1, -1), (1, -1), (-100, 100)] * 100)
    assert list(rows) == [1, 0] and rows[1].elo < rows[0].elo and rows[1].better_than_next > 0.999


def test_bots_that_play_alone_are_compared_and_one_with_no_games_comes_last():
    rows = rate([(0,), (2,)] * 30, [(5,), (20,), (7,), (22,)] * 15, bots=3)
    assert [(bot, row.score, row.games) for bot, row in rows.items()] == [
        (2, 21, 30),
        (0, 6, 30),
        (1, 0, 0),
    ]
    assert {row.group for row in rows.values()} == {1} and rows[2].better_than_next > 0.999


def test_one_block_gives_a_wide_interval():
    rows = rate([(0, 1)], [(3, -3)])
    assert rows[0].score_low < -3 and rows[0].better_than_next < 0.85


def test_a_gauntlet_whose_scores_have_no_constant_sum_has_intervals_of_the_right_width():
    """Every table has the challenger, so the games cannot tell its effect on a table's level."""
    groups = [(0, *(bot for bot in range(1, 5) if bot != resting)) for resting in range(1, 5)] * 20
    rows = [
        rate(groups, np.random.default_rng(seed).normal(-7, 5, (80, 4)))[1] for seed in range(200)
    ]
    spread = np.std([row.score for row in rows])
    assert all(1.3 < (row.score_high - row.score) / spread < 3 for row in rows)


def test_compare_keeps_its_error_rates_with_heavy_tails():
    assert max(score_errors(150, NOISES["lopsided"], 4, 0.15)) <= 0.05
