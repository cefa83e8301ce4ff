"""Matches that spread over many tables, games that wait for luck, and games with no choices."""

from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.dispatch import events
from referee.dispatch.bot_status import Wishes
from referee.dispatch.settings import Capacity
from referee.game import Features, Move, Scoring
from referee.games import registry
from referee.games.holdem import Holdem
from referee.games.ledge import Ledge, LedgeState
from tests.referee.dispatch.test_dispatcher import ANYTHING, PAIR, ROOMY, live, seeded
from tests.referee.dispatch.world import TwiceRound, TwiceRoundState, World, schedule

HOLDEM = registry.load("holdem")
STATELESS = Wishes(stateless=True, skips_ends=True)
BOTH = {"bad": STATELESS, "honest": STATELESS}


def played(fixtures=None, capacity=ROOMY, games=60, game=HOLDEM, wishes=BOTH, **more):
    world = World(fixtures or schedule(PAIR), capacity, games, game=game, wishes=wishes, **more)
    world.choose = lambda turn: turn.seed % len(turn.moves)
    return world


def in_order(world):
    """Return each match's records, as they were reported."""
    matches = defaultdict(list)
    for record in world.records:
        matches[record.match].append(record)
    return matches


def test_stateless_bots_play_many_hands_of_a_match_at_once_and_the_same_ones():
    spread, serial = played().finish(), played(wishes={}).finish()
    assert spread.largest_batch > 8 and serial.largest_batch == 1
    assert in_order(spread) == in_order(serial) and len(spread.records) == 120
    assert all(record.luck for record in spread.records)


class Progressive(Holdem):
    def start(self, hands, rules, previous):
        stack = 1000 + max(previous.scores()) if previous else 1000
        return super().start(hands, rules | {"stack": stack}, previous)


@pytest.mark.parametrize(
    "difference",
    [
        {"wishes": {"bad": STATELESS, "honest": Wishes(skips_ends=True)}},
        {"times": (0.2, 0.4, 500)},
        {"game": TwiceRound()},
        {"game": Progressive()},
        {"capacity": Capacity(2, 20, tables=2)},
    ],
    ids=["a bot with memory", "a time bank", "no claim", "a variant", "no room"],
)
def test_a_match_stays_at_one_table_unless_nothing_carries_over(difference):
    world = played(**difference)
    most_tables = []
    world.after_event = lambda: most_tables.append(len(world.dispatcher.tables._slots))
    assert len(world.finish().records) == 120 and max(most_tables) == 2


def test_a_spread_match_resumes_after_its_stored_games():
    whole = in_order(played().finish())
    cut = [replace(each, done=tuple(whole[each.match][:25])) for each in schedule(PAIR)]
    resumed = played(cut).finish()
    assert in_order(resumed) == {match: records[25:] for match, records in whole.items()}
    assert resumed.largest_batch > 8


@seeded
@given(st.integers(1, 24), ANYTHING)
def test_whatever_happens_a_spread_match_gives_each_game_once_and_in_order(tables, script):
    world = played(capacity=Capacity(2, 20, tables=tables), games=12)
    committed = live(world, script)
    for records in in_order(world.finish()).values():
        assert [record.number for record in records] == list(range(1, 13))
    charged = Counter(record.bots[fault.seat] for record, fault in world.faults())
    assert charged == world.charged and charged <= committed and "honest" not in charged


def test_a_bot_with_a_concurrency_never_has_two_turns_open_at_one_table():
    world = played(wishes={"bad": STATELESS._replace(concurrency=16), "honest": STATELESS})

    def check():
        for process in (each for each in world.processes.values() if each.bot == "bad"):
            assert len({turn.table for turn in process.turns}) == len(process.turns)
            sizes.append(len(process.turns))

    sizes, world.after_event = [], check
    assert len(world.finish().records) == 120 and max(sizes) > 4


def test_a_stateless_bot_is_sent_only_the_end_that_closes_a_table():
    wishes = dict.fromkeys(PAIR[0], Wishes(stateless=True))
    world = played(games=5, game=TwiceRound(), wishes=wishes).finish()
    world.tell(events.Dismiss(PAIR[0]))
    assert [(end.number, end.last) for end in world.ends_sent] == [(5, True)] * 4


def test_a_bot_that_skips_ends_is_sent_none():
    fixtures, ends = schedule(PAIR * 5), {}
    for skips in (False, True):
        wishes = dict.fromkeys(PAIR[0], Wishes(skips_ends=skips))
        world = played(fixtures, games=3, game=TwiceRound(), wishes=wishes).finish()
        world.tell(events.Dismiss(PAIR[0]))
        ends[skips] = len(world.ends_sent)
    assert ends == {False: 2 * 10 * 3, True: 0}


class UnluckyState(TwiceRoundState):
    def scores(self):
        return [0, 0]

    def luck(self, chance):
        return [1 / (self.hand != ("As",)), 0]


class Unlucky(TwiceRound):
    def features(self, rules, seats):
        return Features(scoring=Scoring(worst=0, luck=True))

    def start(self, hands, rules, previous):
        state = UnluckyState(2)
        state.hand = hands[0]
        return state


def test_an_error_in_one_games_luck_loses_only_the_rest_of_its_own_match():
    good, bad = (("2s",), ("3s",)), (("As",), ("3s",))
    fixtures = [replace(each, fixed=(good,) * 4) for each in schedule(PAIR * 3)]
    fixtures[2] = replace(fixtures[2], fixed=(good, bad, good, good))
    world = played(fixtures, games=4, game=Unlucky(), wishes={}).finish()
    errors = {each.fixture.match: str(each.error) for each in world.closed if each.error}
    assert list(errors) == [3] and "ZeroDivisionError" in errors[3]
    counts = Counter(record.match for record in world.records)
    assert counts == {1: 4, 2: 4, 3: 1, 4: 4, 5: 4, 6: 4}


def test_with_no_decisions_one_process_plays_every_rotation_and_is_still_asked_every_move():
    fixtures = schedule([("a", "b", "c")])
    world = played(fixtures, games=1, game=Ledge(), wishes={})
    world.may_meet_a_deal_twice = True
    world.finish()
    asked = sum(status.turns for status in world.dispatcher.status.values())
    assert world.starts == dict.fromkeys("abc", 1)
    assert asked == sum(len(record.moves) for record in world.records)


class ChoosyState(LedgeState):
    def moves(self):
        return [Move("flip"), Move("slap")]


class Choosy(Ledge):
    def start(self, hands, rules, previous):
        return ChoosyState(hands)


class Fibbing(Choosy):
    has_decisions = False


def test_a_variant_has_decisions_unless_it_says_so_and_a_false_claim_stops_the_match():
    assert Choosy.has_decisions and not Ledge.has_decisions
    world = played(games=1, game=Fibbing(), wishes={}).finish()
    assert not world.records and all("gave a seat a choice" in str(c.error) for c in world.closed)
