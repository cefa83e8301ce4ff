"""Time for warming up and for hearing how games ended, on the dispatcher's own clock."""

import pytest

from referee.dispatch import events
from referee.dispatch.settings import Capacity, TableSettings
from referee.dispatch.warm_up import warm_up_turns
from referee.games import registry
from referee.ruleset import Ruleset
from tests.referee.dispatch.world import World, schedule

PAIR = [("slow", "honest")]


def play_taking(world, seconds):
    """Plays to the end. Each batch is answered after `seconds(process)`."""
    while len(world.closed) < len(world.fixtures):
        world.seat()
        for process in list(world.processes.values()):
            if process.turns and process.bot == "slow":
                until = world.now + seconds(process)
                while world.now < until and not process.dropped:
                    world.now = min(world.now + 0.02, until)
                    world.tell(events.Tick())
            if process.number in world.processes:
                world.behave(process)
    return world


def slow_at_first(seconds):
    warm = set()

    def needs(process):
        is_first = process.number not in warm
        warm.add(process.number)
        return seconds if is_first else 0

    return needs


def test_a_slow_first_move_is_paid_from_the_start_up_time_also_after_a_crash():
    world = World(schedule(PAIR * 3), Capacity(1, 20), times=(0.2, 5), warm_up=True)
    crashes = iter([True])
    world.poison = lambda bot, turn: bot == "slow" and turn.number == 2 and next(crashes, False)
    play_taking(world, slow_at_first(4))
    assert [fault.kind for _, fault in world.faults()] == ["crash"] and len(world.records) == 12


def test_a_bot_that_is_slower_than_its_start_up_time_is_waited_for_only_once():
    world = World(schedule(PAIR), Capacity(1, 20), times=(0.2, 5), warm_up=True)
    play_taking(world, slow_at_first(60))
    assert {fault.kind for _, fault in world.faults()} == {"timeout"} and world.now < 10


def test_a_crash_on_the_warm_up_deal_costs_no_game():
    world = World(schedule(PAIR * 3), Capacity(2, 20), warm_up=True)
    world.poison = lambda bot, turn: bot == "slow" and turn.table.startswith("warm-up")
    assert not world.finish().faults() and len(world.records) == 12


@pytest.mark.parametrize(
    ("game", "seats", "turns"),
    [("thirteen", 4, 1), ("ledge", 2, 1), ("spades", 4, 2), ("hearts", 4, 2)],
)
def test_there_is_a_warm_up_turn_for_each_phase_of_a_game(game, seats, turns):
    found = warm_up_turns(TableSettings(Ruleset.of(registry.load(game), seats), 1, 1, 20))
    assert len({turn.table for turn in found}) == turns
    assert all(len(turn.moves) > 1 or game == "ledge" for turn in found)


def test_each_end_in_a_full_batch_has_the_time_of_a_move():
    world = World(schedule(PAIR * 60), Capacity(1, 20, first_tables=120), times=(0.2, 5))
    most = []
    play_taking(
        world, lambda process: most.append(process.ends) or 0.15 * process.ends * (process.ends > 8)
    )
    assert not world.faults() and max(most) > 8


def test_a_move_after_no_end_has_only_its_own_time():
    world = World(schedule(PAIR)[:1], Capacity(1, 20), games=1, times=(0.2, 5))
    assert len(play_taking(world, lambda process: 0.4).faults()) == 1


@pytest.mark.parametrize("times", [(0.2, 5), (0, 5, 8)])
def test_one_crash_late_in_a_long_match_is_one_forfeit(times):
    world = World(schedule(PAIR)[:1], Capacity(1, 20), games=600, times=times)
    world.poison = lambda bot, turn: bot == "slow" and turn.number == 400
    play_taking(world, lambda process: 0.01 * process.ends)
    assert [record.number for record, _ in world.faults()] == [400] and len(world.records) == 600


def test_a_bot_that_hangs_late_in_a_long_match_is_not_waited_for_once_for_every_game():
    world = World(schedule(PAIR)[:1], Capacity(1, 20), games=2000, times=(0.2, 5))
    play_taking(world, lambda process: 10**6 if process.turns[0].number > 1990 else 0)
    assert world.dispatcher.status["slow"].benched and world.now < 100
