import hashlib
from collections import Counter
from itertools import combinations, islice

import pytest

from tests.support import croupier, export, house, play
from tournaments.execution.executors.chunks import ChunkLimits, paced_chunks
from tournaments.model.setup import Setup
from tournaments.model.sizes import total_blocks, total_games
from tournaments.model.stretches import Stretch
from tournaments.schedules.balanced import balanced_rounds, pooled_rounds
from tournaments.schedules.fixed import fixed_schedule
from tournaments.schedules.pools import SEASON


def schedule(bots, seats, **more):
    setup = Setup("thirteen", seats, 1, {}, tuple("abcdefghij"[:bots])).with_format(**more)
    found = list(fixed_schedule(setup, [Stretch(1, total_blocks(setup), "", b"")]).blocks())
    assert [fixture.match for block in found for fixture in block] == list(
        range(1, total_games(setup) + 1)
    )
    return found


def test_a_round_robin_seats_every_group_in_every_rotation():
    found = schedule(6, 4)
    assert sorted(tuple(sorted(block[0].bots)) for block in found) == list(
        combinations("abcdef", 4)
    )
    assert set(Counter(seat for b in found for f in b for seat in enumerate(f.bots)).values()) == {
        10
    }
    assert len({fixture.deal for block in found for fixture in block}) == len(found)


def test_successive_rounds_go_through_every_circular_order():
    assert len({fixture.bots for block in schedule(4, 4, rounds=6) for fixture in block}) == 24


def test_without_duplicates_every_rotation_has_its_own_deals():
    assert len({f.deal for block in schedule(3, 3, rounds=2, duplicate=False) for f in block}) == 6


def test_a_gauntlet_puts_one_challenger_at_each_table():
    found = schedule(6, 3, schedule="gauntlet", challengers=("b", "e"))
    assert len(found) == 12 and all(len({"b", "e"} & set(block[0].bots)) == 1 for block in found)


def test_the_playing_order_drops_and_repeats_nothing():
    chunks = paced_chunks(schedule(6, 4, rounds=9), ChunkLimits(2, 50))
    assert sorted(f.match for chunk in chunks for f in chunk) == list(range(1, 541))


@pytest.mark.parametrize(
    ("bots", "seats", "rounds"), [(100, 4, 165), (30, 2, 87), (13, 4, 60), (7, 3, 50)]
)
def test_in_a_balanced_schedule_every_pair_meets_about_equally_often(bots, seats, rounds):
    found = list(islice(balanced_rounds(bots, seats), rounds))
    assert all({bot for table in each for bot in table} == set(range(bots)) for each in found)
    assert all(len(set(table)) == seats for each in found for table in each)
    met = Counter(pair for each in found for table in each for pair in combinations(table, 2))
    assert len(met) == bots * (bots - 1) // 2 and max(met.values()) - min(met.values()) <= 4
    played = Counter(bot for each in found for table in each for bot in table)
    assert max(played.values()) - min(played.values()) <= 2


@pytest.mark.parametrize(("bots", "seats", "pool"), [(40, 4, 16), (23, 4, 8), (9, 2, 4)])
def test_pools_keep_to_themselves_for_a_season_and_then_mix(bots, seats, pool):
    def largest_circle(rounds):
        met = {bot: {bot} for bot in range(bots)}
        for table in (table for each in rounds for table in each):
            together = set().union(*(met[bot] for bot in table))
            met |= dict.fromkeys(together, together)
        return max(map(len, met.values()))

    found = list(islice(pooled_rounds(bots, seats, pool), 4 * SEASON))
    assert all({bot for table in each for bot in table} == set(range(bots)) for each in found)
    assert all(len(set(table)) == seats for each in found for table in each)
    assert largest_circle(found[:SEASON]) <= pool + seats and largest_circle(found) == bots


def test_the_balanced_schedule_never_changes():
    drawn = repr(list(islice(balanced_rounds(23, 4), 20))).encode()
    assert hashlib.sha256(drawn).hexdigest()[:16] == "b3e88d2bb3ade246"


@pytest.mark.parametrize(
    ("keys", "games"), [({"schedule": "balanced"}, 8), ({"challengers": ["a"]}, 8)]
)
def test_the_other_schedules_play_and_verify(tmp_path, keys, games):
    play(tmp_path, {name: house("random") for name in "abc"}, games=1, **keys)
    assert len(export(tmp_path / "out")) == games
    croupier("verify", tmp_path / "out")
