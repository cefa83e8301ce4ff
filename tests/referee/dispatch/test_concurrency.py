"""Bots that wait, batch or err, and seats that choose at once."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier.v1 import referee_pb2 as pb
from referee.dispatch.bot_status import Wishes
from referee.dispatch.clock import Usage
from referee.dispatch.settings import Capacity
from referee.testing import load_file
from tests.referee.dispatch.world import World, schedule
from tests.support import ROOT

MARKET = load_file(ROOT / "examples" / "night_market.py")


def step(world, but="slow"):
    """Time passes, and everyone but one bot answers."""
    world.seat()
    for process in list(world.processes.values()):
        if process.number in world.processes and (process.bot != but or not process.joined):
            world.behave(process)
    world.tick()


def processes_of(world, bot):
    return [process for process in world.processes.values() if process.bot == bot]


def waiting_world(blocks=60, times=(60, 60), **wishes):
    fixtures = schedule([("slow", "quick")] * blocks)
    return World(fixtures, Capacity(1, 20), times=times, wishes={"slow": Wishes(**wishes)})


def test_a_bot_that_waits_is_kept_supplied_over_all_its_processes_and_holds_no_job():
    world, in_flight = waiting_world(concurrency=64), []
    for _ in range(12):
        step(world)
    for _ in range(40):
        in_flight.append(world.open_turns("slow"))
        world.behave(max(processes_of(world, "slow"), key=lambda p: len(p.turns)), answers=2)
        step(world)
    assert min(in_flight) == 64 and not world.finish().faults()


def test_a_late_turn_forfeits_only_its_own_game_and_its_answer_is_ignored():
    world = waiting_world(times=(1, 60), concurrency=8)
    while not world.open_turns("slow"):
        step(world)
    (process,) = [each for each in processes_of(world, "slow") if each.turns]
    late = process.turns.pop(0)
    while not world.charged:
        step(world, but=None)
    assert len(world.records) > 4
    if process.number in world.processes:
        world.say(process, [pb.Answer(turn=late.id, move=0)])
    assert [fault.kind for _, fault in world.finish().faults()] == ["timeout"]


def test_many_time_outs_at_once_do_not_bench_it_but_endless_ones_do():
    world = waiting_world(times=(1, 60), concurrency=32)
    while world.charged["slow"] < 16:
        step(world)
    assert not world.dispatcher.status["slow"].benched
    for _ in range(5000):
        step(world)
        if world.dispatcher.status["slow"].benched:
            break
    assert world.dispatcher.status["slow"].benched == "timeout"


def test_a_bot_that_computes_in_place_of_waiting_holds_a_job():
    world = waiting_world(concurrency=4)
    world.usage = lambda: Usage(running=world.now)
    for _ in range(20):
        step(world)
    process = max(processes_of(world, "slow"), key=lambda p: len(p.turns))
    before = len(process.turns)
    world.behave(process, answers=1)
    assert before > 1 and len(process.turns) == before - 1 and not world.open_turns("quick")
    assert not world.finish().faults()


def test_a_slow_bot_that_batches_gets_full_batches():
    world = waiting_world(blocks=300, batch_size=100)
    while len(world.closed) < 600:
        for _ in range(4):
            step(world)
        for process in processes_of(world, "slow"):
            world.behave(process)
    assert world.largest_batch >= 100 and not world.faults()
    assert all(len(process.turns) <= 100 for process in processes_of(world, "slow"))


@pytest.mark.parametrize(
    ("wrong", "rules", "expected"),
    [
        (2, {"retries": 2}, ((0, 0), (), "high", [])),
        (3, {"retries": 2}, ((0, 0), (), "low", ["illegal"])),
        (3, {"retries": 2, "mends": True}, ((0, 0), (0,), "low", [])),
        (1, {"mends": True}, ((), (0,), "low", [])),
    ],
)
def test_an_illegal_answer_is_asked_again_with_the_reason_and_then_mended(wrong, rules, expected):
    world = World(schedule([("slow", "quick")])[:1], Capacity(2, 4), games=1, **rules)
    for attempt in range(wrong):
        while not world.open_turns("slow"):
            step(world)
        (process,) = processes_of(world, "slow")
        turn = process.turns.pop()
        assert ("it answered 9" in turn.refusal) == (attempt > 0)
        world.say(process, [pb.Answer(turn=turn.id, move=9)])
    (record,) = world.finish().records
    assert (
        record.retried,
        record.mended,
        record.moves[0],
        [f.kind for f in record.faults],
    ) == expected


@pytest.mark.parametrize("wishes", [{}, {"concurrency": 4}])
@pytest.mark.parametrize(("thinking", "faults"), [(0.3, []), (0.8, ["timeout"])])
def test_a_turn_has_one_clock_however_often_it_is_asked(wishes, thinking, faults):
    fixtures, wishes = schedule([("slow", "quick")])[:1], {"slow": Wishes(**wishes)}
    world = World(fixtures, Capacity(2, 4), games=1, times=(1, 60), wishes=wishes, retries=2)
    for move in (9, 9, 0) * 2:  # The seat's second turn has a whole clock again.
        while not world.open_turns("slow"):
            step(world)
        until = world.now + thinking
        while world.now < until:
            step(world)
        if world.charged or not world.open_turns("slow"):
            break
        for process in [each for each in processes_of(world, "slow") if each.turns]:
            world.say(process, [pb.Answer(turn=process.turns.pop().id, move=move)])
    assert [fault.kind for _, fault in world.finish().faults()] == faults


def test_notes_are_kept_up_to_a_limit_for_each_seat():
    world = World(schedule([("slow", "quick")])[:1], Capacity(2, 4), games=1, notes=15)
    while not world.records:
        step(world)
        for process in processes_of(world, "slow"):
            if process.turns:
                world.say(process, [pb.Answer(turn=process.turns.pop().id, move=0, note="x" * 10)])
    assert world.records[0].notes == {0: "x" * 10, 2: "x" * 5}


def test_seats_that_choose_at_once_are_asked_at_once_and_recorded_in_order():
    world = World(schedule([("slow", "b", "c")])[:1], Capacity(3, 9), games=1, game=MARKET)
    while world.open_turns("slow") + world.open_turns("b") + world.open_turns("c") < 3:
        world.seat()
        for process in [each for each in world.processes.values() if not each.joined]:
            world.behave(process)
    for _ in range(2):
        step(world)
    assert world.open_turns("slow") == 1 and not world.open_turns("b") + world.open_turns("c")
    world.answer = 0
    assert world.finish().records[0].movers == [0, 1, 2] * 6


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from(["behave", "crash", "cheat", "hang", "wait"]), st.integers(0, 9)),
        max_size=40,
    ),
    st.sampled_from(
        [{}, {"concurrency": 5}, {"batch_size": 5}, {"concurrency": 3, "stateless": True}]
    ),
    st.sampled_from([None, MARKET]),
    st.sampled_from([{}, {"retries": 1}, {"retries": 1, "mends": True}]),
)
def test_whatever_such_a_bot_does_every_game_ends_and_only_it_pays(script, wishes, game, rules):
    fixtures, wishes = schedule([("bad", "b", "c")] * 3), {"bad": Wishes(**wishes)}
    world = World(fixtures, Capacity(2, 9), game=game, wishes=wishes, times=(1, 5), **rules)
    world.answer = 0
    for action, pick in script:
        step(world, but="bad")
        own = [each for each in processes_of(world, "bad") if each.joined and not each.dropped]
        if own and action != "wait":
            process = own[pick % len(own)]
            if action == "cheat" and process.turns:
                world.say(process, [pb.Answer(turn=process.turns.pop().id, move=99)])
            elif action != "cheat":
                getattr(world, action)(process)
    assert len(world.finish().records) == 18
    assert {record.bots[fault.seat] for record, fault in world.faults()} <= {"bad"}
