from collections import Counter
from dataclasses import replace
from itertools import combinations, count, cycle, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier.v1 import referee_pb2 as pb
from referee.deals import derive
from referee.dispatch import events
from referee.dispatch.bot_status import EXCUSES, FAULTS_TO_BENCH, Trouble
from referee.dispatch.settings import Capacity
from referee.dispatch.slot import TRIP
from referee.game import Event, Move, Pile, View
from tests.referee.dispatch.world import TwiceRound, TwiceRoundState, World, answering, schedule
from tests.referee.games.auction import Auction

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
ROOMY = Capacity(jobs=2, processes=20)
PAIR = [("bad", "honest")]

capacities = st.builds(
    Capacity,
    jobs=st.integers(1, 4),
    processes=st.integers(3, 9),
    tables=st.integers(1, 24),
    first_tables=st.integers(1, 24),
    reserved=st.integers(0, 1),
)
fields = st.builds(
    lambda seats, blocks: list(
        islice(cycle(combinations(["bad", "worse", "honest"], seats)), blocks)
    ),
    st.integers(2, 3),
    st.integers(1, 8),
)


def steps(*kinds):
    step = st.tuples(st.sampled_from(kinds), st.integers(0, 20), st.integers(1, 5))
    return st.lists(step, min_size=40, max_size=120)


def live(world, script, may_fault=lambda process: True):
    """Returns how many faults each bot committed."""
    committed = Counter()
    for kind, pick, answers in script:
        world.seat()
        processes = list(world.processes.values())
        if kind == "wait" or not processes:
            world.wait()
            continue
        process = processes[pick % len(processes)]
        sound = not (process.dropped or process.silent)
        if kind == "arrive":
            world.arrive(world.guests[pick % len(world.guests)])
        elif kind == "behave" or process.bot == "honest" or not sound or not may_fault(process):
            world.behave(process, answers)
        elif process.joined or kind != "cheat":
            committed[process.bot] += 1
            world.committed = committed
            getattr(world, kind)(process)
    return committed


def check_every_game_is_recorded_once(world):
    found = sorted((record.match, record.number) for record in world.records)
    assert found == [(f.match, number) for f in world.fixtures for number in (1, 2)]


ANYTHING = steps("behave", "behave", "behave", "wait", "crash", "cheat", "hang")


@seeded
@given(fields, capacities, ANYTHING)
def test_whatever_happens_every_game_ends_and_only_the_guilty_pay(groups, capacity, script):
    world = World(schedule(groups), capacity)
    committed = live(world, script)
    check_every_game_is_recorded_once(world.finish())
    charged = Counter(record.bots[fault.seat] for record, fault in world.faults())
    assert charged == world.charged and charged <= committed
    assert not any(r.bots[fault.seat] == "honest" for r in world.records for fault in r.faults)


@seeded
@given(fields, capacities, ANYTHING)
def test_each_fault_with_a_turn_open_costs_exactly_one_game(groups, capacity, script):
    world = World(schedule(groups), capacity)
    world.committed = Counter()

    def may_fault(process):
        """One at a time: a second fault during a search is taken to be the first one again."""
        settled = world.committed[process.bot] == world.charged[process.bot]
        return process.turns and settled and not world.dispatcher.status[process.bot].benched

    committed = live(world, script, may_fault)
    check_every_game_is_recorded_once(world.finish())
    assert Counter(record.bots[fault.seat] for record, fault in world.faults()) == committed


@seeded
@given(fields, capacities, steps("behave", "behave", "wait"), st.integers(0, 10))
def test_a_turn_that_crashes_a_bot_is_found_in_any_batch(groups, capacity, script, salt):
    def poison(bot, turn):
        return bot != "honest" and turn.seed % 11 == salt

    alone = World(schedule(groups), Capacity(1, 20, tables=1), poison=poison).finish()
    world = World(schedule(groups), capacity, poison=poison)
    live(world, script)
    world.finish()
    if not any(c.benched for each in (alone, world) for c in each.dispatcher.status.values()):
        assert sorted(world.records, key=lambda r: (r.match, r.number)) == alone.records
    assert all(record.bots[fault.seat] != "honest" for record, fault in world.faults())


@seeded
@given(
    st.integers(1, 3),
    capacities,
    steps("behave", "behave", "behave", "wait", "crash", "hang", "arrive"),
)
def test_guests_who_leave_and_come_back_leave_no_block_open(blocks, capacity, script):
    guests = ("bad", "worse")
    world = World(schedule([(*guests, "honest")] * blocks, False), capacity, guests=guests)
    for guest in guests:
        world.arrive(guest)
    live(world, script)
    world.finish()
    assert len({(record.match, record.number) for record in world.records}) == len(world.records)
    assert all(record.bots[fault.seat] != "honest" for record, fault in world.faults())


@seeded
@given(st.integers(1, 4), capacities, ANYTHING)
def test_partners_never_share_a_process_and_a_side_forfeits_once(blocks, capacity, script):
    """The world checks that no process hears of one deal at two tables."""
    roomy = replace(capacity, processes=capacity.processes + 1)
    world = World(schedule(PAIR * blocks, sides=(0, 1, 0, 1)), roomy, games=1, game=Auction())
    live(world, script)
    assert len(world.finish().records) == 2 * blocks
    for record in world.records:
        assert [record.bots[fault.seat] for fault in record.faults] in ([], ["bad"])
        assert not record.faults or record.scores[record.bots.index("bad")] == -20


@pytest.mark.parametrize(
    ("move", "amount", "played"),
    [(1, None, "bid 1"), (1, 10, "bid 10"), (0, 99, "pass"), (1, 11, None), (1, 0, None)],
)
def test_an_amount_must_be_in_its_range_and_none_means_the_least(move, amount, played):
    world = World(schedule(PAIR, sides=(0, 1, 0, 1))[:1], ROOMY, games=1, game=Auction())
    world.seat()
    world.behave(first := world.processes[1])
    world.say(first, [pb.Answer(turn=first.turns.pop().id, move=move, amount=amount)])
    (record,) = world.finish().records
    assert record.moves[0] == (played or "pass")
    assert ["must be from 1 to 10" in fault.detail for fault in record.faults] == [True] * (
        not played
    )


@seeded
@given(fields, capacities, ANYTHING)
@pytest.mark.slow
def test_a_process_that_can_play_only_one_match_is_given_only_one(groups, capacity, script):
    world = World(schedule(groups), capacity, singles=("bad", "honest"))
    deliver = world._deliver

    def checked(process, batch):
        deliver(process, batch)
        assert process.bot == "worse" or len(process.tables_by_deal) <= 1

    world._deliver = checked
    live(world, script)
    check_every_game_is_recorded_once(world.finish())
    assert all(process.bot == "worse" or process.dropped for process in world.processes.values())
    assert not any(r.bots[fault.seat] == "honest" for r in world.records for fault in r.faults)


def thinking_for(world, seconds):
    """Plays on, with `seconds(bot, turn)` spent on each turn. Gives each turn's time left."""
    left = {}
    while len(world.closed) < len(world.fixtures):
        world.seat()
        for process in list(world.processes.values()):
            if process.turns and not process.dropped:
                (turn,) = process.turns
                left.setdefault((process.bot, turn.table), []).append(round(turn.time_left, 2))
                until = world.now + seconds(process.bot, turn)
                while world.now < until - 1e-9 and not process.dropped:
                    world.now = min(world.now + 0.01, until)
                    world.tell(events.Tick())
            if process.number in world.processes:
                world.behave(process)
    return left


def test_a_time_bank_is_charged_only_for_its_own_tables_thinking():
    world = World(schedule(PAIR * 3), Capacity(1, 20), times=(0, 0, 1.0))
    slow = derive(b"s", "table/1/0")[:8].hex()
    left = thinking_for(world, lambda bot, turn: TRIP + 0.2 * (turn.table == slow))
    assert left.pop(("bad", slow)) == [1, 0.8, 0.6, 0.4] and not world.faults()
    assert len(left) == 11 and all(each == [1] * 4 for each in left.values())


def test_an_empty_bank_forfeits_the_rest_of_its_match_and_no_other():
    world = World(schedule(PAIR), Capacity(1, 20), games=8, times=(0, 0, 1.0))
    thinking_for(world, lambda bot, turn: 0.3 * (bot == "bad" and turn.seat == 0))
    lost = [(record.match, record.number, fault.kind) for record, fault in world.faults()]
    assert lost == [(1, number, "timeout") for number in range(2, 9)] and len(world.records) == 16
    assert "used up its time bank of 1 s" in world.faults()[0][1].detail


def test_beside_a_bank_the_move_time_still_holds_and_a_time_out_is_charged_to_the_bank():
    world = World(schedule(PAIR)[:1], Capacity(1, 20), times=(0.2, 0, 5.0))
    left = thinking_for(world, lambda bot, turn: float(bot == "bad" and turn.number == 1))
    assert ["within 0.2 s" in fault.detail for _, fault in world.faults()] == [True]
    assert 4.6 < next(each for (bot, _), each in left.items() if bot == "bad")[-1] <= 4.7


def test_a_guest_whose_record_is_cleared_on_probation_is_asked_at_its_other_tables():
    world = World(schedule([("bad", "honest", "other")], False), ROOMY, guests=("bad",))
    world.arrive("bad")
    world.seat()
    world.crash(world.processes[-1])
    world.wait()
    assert world.dispatcher.status["bad"].on_probation
    world.arrive("bad")
    assert len(world.finish().records) == 6 and len(world.faults()) == 1


def test_quick_bots_get_full_batches_and_one_process_for_each_rotation():
    world = World(schedule(PAIR * 200), ROOMY).finish()
    assert world.largest_batch > 100 and world.starts == {"bad": 2, "honest": 2}
    assert not world.faults()


def test_a_bot_that_hangs_for_good_costs_a_few_time_outs_and_is_benched():
    world = World(schedule(PAIR * 50), ROOMY)
    while len(world.closed) < 100:
        world.seat()
        for process in world.processes.values():
            process.silent = process.bot == "bad" and bool(process.turns)
        world.wait()
    assert all([fault.kind for fault in record.faults] == ["timeout"] for record in world.records)
    assert len(world.records) == 200 and len(world.faults()) <= FAULTS_TO_BENCH + 3


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (lambda turn: answering(pb.Answer(turn=turn, move=2)), "but the moves are 0 to 1"),
        (lambda turn: answering(*[pb.Answer(turn=turn, move=0)] * 2), "had answered it already"),
        (lambda turn: answering(pb.Answer(turn=turn)), "held no move"),
        (lambda turn: answering(pb.Answer(turn=turn + 5000, move=0)), "was not asked"),
        (lambda turn: answering(pb.Answer(problem="x" * 300_000)), "the limit is 262,144"),
        (lambda turn: answering(), "no answers in it"),
        (lambda turn: pb.PlayRequest(hello=pb.Hello()).SerializeToString(), "no answers in it"),
        (lambda turn: b"\xff\xfe not protobuf", "not a PlayRequest"),
    ],
)
def test_an_illegal_message_costs_its_sender_one_game(message, words):
    world = World(schedule(PAIR), ROOMY)
    world.seat()
    while not (asked := [p for p in world.processes.values() if p.bot == "bad" and p.turns]):
        for process in list(world.processes.values()):
            world.behave(process, 0)
    world.tell(events.Heard(asked[0].number, message(asked[0].turns[0].id), world.now))
    ((record, fault),) = world.finish().faults()
    assert (record.bots[fault.seat], fault.kind) == ("bad", "illegal") and words in fault.detail


@pytest.mark.parametrize("move", range(4))
def test_a_crash_on_any_move_first_or_last_is_the_same_forfeit(move):
    world = World(schedule(PAIR)[:1] if move % 2 == 0 else schedule(PAIR)[1:], ROOMY, games=1)
    turns = count()
    world.poison = lambda bot, turn: bot == "bad" and next(turns) == move // 2
    ((record, fault),) = world.finish().faults()
    assert (fault.move, record.places[record.bots.index("bad")]) == (move, 2)


def test_a_process_that_the_machine_ends_is_replaced_for_free_but_not_for_ever():
    world, killed = World(schedule(PAIR), ROOMY, games=1), 0
    world.seat()
    while not world.charged:
        for process in list(world.processes.values()):
            if process.bot == "bad" and process.turns and not process.dropped:
                world.crash(process, Trouble("crash", "out of memory", excused=True))
                killed += 1
                break
        else:
            for process in list(world.processes.values()):
                if process.bot == "bad":
                    world.behave(process, 0)
    assert killed == EXCUSES + 1 and len(world.finish().faults()) == 1


def test_dismissing_a_bot_ends_only_its_idle_processes():
    world = World(schedule(PAIR), ROOMY).finish()
    world.tell(events.Dismiss({"bad"}))
    assert [process.bot for process in world.processes.values()] == ["honest", "honest"]


def broken(**methods):
    state = type("Broken", (TwiceRoundState,), methods)
    return type("Game", (TwiceRound,), {"start": lambda _, hands, *rest: state(len(hands))})()


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (
            broken(play=lambda self, move: 1 / 0),
            "ZeroDivisionError: division by zero (test_dispatcher",
        ),
        (broken(view=lambda self, seat: exit(3)), "it raised SystemExit"),
        (broken(moves=lambda self: []), "has no legal move"),
        (broken(moves=lambda self: [Move("two\nlines")]), "not one line"),
        (broken(moves=lambda self: [Move("ten", ("T/s",))]), "'T/s' is not a card"),
        (broken(view=lambda self, seat: View([Pile("p", 0, 2, ("T/s", "s"))])), "not a card"),
        (broken(view=lambda self, seat: View([Pile("p", 0, 1, ("two\nlines",))])), "not a card"),
        (broken(view=lambda self, seat: None), "AttributeError"),
        (broken(opening=[Event("deal", 0, ("T/s",), public=True)]), "not a card"),
        (broken(places=lambda self: [1]), "its places are [1]"),
        (broken(places=lambda self: [0, 1]), "from 1 to 2"),
        (broken(play=lambda self, move: setattr(self, "to_move", 2) or []), "which is no seat"),
        (type("Game", (TwiceRound,), {"max_moves": 3})(), "not over after 3 moves"),
        (type("Game", (TwiceRound,), {"deal": lambda *_: [()]})(), "dealt 1 lists"),
    ],
)
def test_whatever_a_game_does_wrong_names_the_game_and_charges_no_bot(game, words):
    world = World(schedule(PAIR * 3), ROOMY, game=game).finish()
    said = {str(each.error) for each in world.closed}
    assert all("'twice-round' is at fault" in each and words in each for each in said), said
    assert not world.records and not world.charged


def test_in_a_large_field_no_lane_is_asked_twice_while_another_waits():
    groups = [(f"a{n}", f"b{n}") for n in range(100)]
    capacity = Capacity(jobs=1, processes=400, first_tables=200)
    world, asked = World(schedule(groups), capacity), []
    world.seat()
    while len(world.closed) < 200:
        (process,) = [p for p in world.processes.values() if p.turns or not p.joined]
        asked += [process.number] * bool(process.turns)
        world.behave(process)
    assert all(len(set(asked[at : at + 400])) == 400 for at in range(0, len(asked), 400))
    assert set(world.starts.values()) == {2}
