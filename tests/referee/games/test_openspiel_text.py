"""Changes what a seat may not see in each of OpenSpiel's card games, and compares its text.

Who may see what is stated here from each game's rules, apart from OpenSpiel's own text.
"""

import random
import re
from typing import NamedTuple

import pytest

from referee.game import CHANCE, NOBODY, Move
from referee.games import registry
from referee.games.openspiel import CARD_GAMES
from referee.games.openspiel.states import MENDED, SpielState
from referee.ruleset import Ruleset
from referee.simulation import Simulation, new_game

EVERYONE, NO_ONE = "everyone", "no one"
RULES = {"spades": {"win_or_loss_bonus": 0}, "bridge": {"use_double_dummy_result": False}}


class Step(NamedTuple):
    player: int
    action: int
    name: str
    whole: str
    """OpenSpiel's account of the whole state before it."""


class Dealing(NamedTuple):
    """A chance event."""

    number: int
    seats: int
    before: list[Step]
    whole: str

    @property
    def last_to_act(self):
        return next(step.player for step in reversed(self.before) if step.player >= 0)

    def outcome(self, number):
        return self.before[number].action

    def field(self, name):
        return re.search(rf"{name}:? (\w+)", self.whole)[1]


def one_each(d):
    return d.number if d.number < d.seats else EVERYONE


def crazy_eights(d):
    dealt = d.seats * (7 if d.seats == 2 else 5)
    if any(step.player >= 0 for step in d.before):
        return d.last_to_act
    return (d.outcome(0) - 52 + d.number) % d.seats if 0 < d.number <= dealt else EVERYONE


def cribbage(d):
    run = next((n for n, step in enumerate(reversed(d.before)) if step.player >= 0), d.number)
    if run == 0 and d.before and len(d.before[-1].name.split()) == 3:
        return EVERYONE  # The starter is cut after the crib is laid away.
    return run // 6


def dou_dizhu(d):
    return EVERYONE if d.number in (0, d.outcome(0) + 1 if d.number else 0) else (d.number - 1) % 3


def gin_rummy(d):
    return d.number // 10 if d.number < 20 else EVERYONE if d.number == 20 else d.last_to_act


def go_fish(d):
    phase, player, *_ = d.whole.splitlines()
    return d.number // (7 if d.seats == 2 else 5) if phase == "Deal" else int(player)


def hanabi(d):
    """The seat that is dealt the card is the only one that does not see it."""
    holder = d.number // 5 if d.number < 5 * d.seats else d.last_to_act
    return {seat for seat in range(d.seats) if seat != holder}


def oh_hell(d):
    if d.number < 2 or d.number == 2 + d.outcome(0) * d.seats:
        return EVERYONE
    return (d.number - 2) % d.seats


def repeated_leduc(d):
    run = next((n for n, step in enumerate(reversed(d.before)) if step.player >= 0), d.number)
    begun = len(d.before) > run and d.before[-run - 1].name != "Continue"
    return EVERYONE if begun else run


def skat(d):
    packets = [(0, 3), (1, 3), (2, 3), (NO_ONE, 2), (0, 4), (1, 4), (2, 4), (0, 3), (1, 3), (2, 3)]
    return [seat for seat, cards in packets for _ in range(cards)][d.number]


SEES_CHANCE = {
    "blackjack": lambda d: NO_ONE if d.number == 2 else EVERYONE,
    "bridge": lambda d: d.number % 4,
    "crazy_eights": crazy_eights,
    "cribbage": cribbage,
    "dou_dizhu": dou_dizhu,
    "euchre": lambda d: (d.outcome(0) + d.number - 1) % 4 if 0 < d.number < 21 else EVERYONE,
    "gin_rummy": gin_rummy,
    "go_fish": go_fish,
    "hanabi": hanabi,
    "hearts": lambda d: (d.number - 1) % 4 if d.number else EVERYONE,
    "kuhn_poker": one_each,
    "leduc_poker": one_each,
    "oh_hell": oh_hell,
    "repeated_leduc_poker": repeated_leduc,
    "skat": skat,
    "solitaire": lambda d: EVERYONE,  # A card is chosen only when it is turned up.
    "spades": lambda d: d.number % 4,
    "tiny_bridge_2p": one_each,
    "tiny_bridge_4p": one_each,
    "tiny_hanabi": one_each,
    "universal_poker": one_each,
}
SECRET_CHOICES = {
    "cribbage": lambda step, before: len(step.name.split()) == 3,
    "euchre": lambda step, before: (
        before[-1].name in ("Clubs", "Diamonds", "Hearts", "Spades") and len(step.name) == 2
    ),
    "skat": lambda step, before: "Phase: discarding" in step.whole,
}


def _leduc_table(whole):
    is_shown = "finished" in whole and "Fold" not in whole
    return re.findall("Money.*|Cards.*" if is_shown else "Money.*", whole)


def _go_fish_table(whole):
    """The size of each hand, and which ranks are still in play."""
    hands = [line.partition(":")[0] for line in whole.splitlines()[2:]]
    return [sum(map(int, re.findall(r"\d", hand))) for hand in hands], set("".join(hands)) - set(
        "1234"
    )


ON_THE_TABLE = {
    "blackjack": lambda whole: whole if "Terminal: 1" in whole else "",
    "cribbage": lambda whole: re.findall("Scores.*", whole),
    "gin_rummy": lambda whole: whole if re.search("Phase: (Knock|Layoff|Wall)", whole) else "",
    "go_fish": _go_fish_table,
    "hanabi": lambda whole: re.findall(r"(?:Fireworks|Discards).*|\|\|.*", whole),
    "repeated_leduc_poker": _leduc_table,
}
"""What hidden cards may decide in public. Two games are compared only while it is the same."""


def new_state(name, seats, rules):
    game = registry.load(f"openspiel:{name}")
    return game.start(((),) * seats, game.rules() | RULES.get(name, {}) | rules, None)


def apply(state, action):
    """Gives the step, or None if the action is not legal."""
    inner = state._state
    if state.to_move == NOBODY or action not in inner.legal_actions():
        return None
    step = Step(state.to_move, action, inner.action_to_string(action), str(inner))
    if state.to_move == CHANCE:
        inner.apply_action(action)
        state._look()
    else:
        state.play(Move("", (), str(action)))
    return step


def random_game(state, rng):
    steps, options = [], []
    while state.to_move != NOBODY and len(steps) < 130:
        options.append(state._state.legal_actions())
        steps.append(apply(state, rng.choice(options[-1])))
    return steps, options


def who_sees(name, seats, steps):
    """For each step, the seats that may see it."""
    seen, everyone = [], set(range(seats))
    for index, step in enumerate(steps):
        before = steps[:index]
        if step.player == CHANCE:
            number = sum(each.player == CHANCE for each in before)
            who = SEES_CHANCE[name](Dealing(number, seats, before, step.whole))
        else:
            is_secret = name in SECRET_CHOICES and SECRET_CHOICES[name](step, before)
            who = step.player if is_secret else EVERYONE
        seen.append(
            who if isinstance(who, set) else {EVERYONE: everyone, NO_ONE: set()}.get(who, {who})
        )
    if name == "skat":  # Whoever wins the bidding picks up the skat.
        discarding = [step.player for step in steps if "Phase: discarding" in step.whole]
        seen[9] = seen[10] = set(discarding)
    if name == "hearts" and (direction := steps[0].action):  # A passed card goes to one seat.
        seen[53:65] = [{step.player, (step.player + direction) % 4} for step in steps[53:65]]
    if name == "bridge":  # The dummy, on the left of the first to lead, lays its hand down.
        for leader in [step.player for step in steps[52:] if step.action < 52][:1]:
            seen[(leader + 1) % 4 : 52 : 4] = [everyone] * 13
    return seen


def texts(name, state, actions, viewer):
    """Before each step: what is public, and the viewer's text if it is to move."""
    for action in actions:
        public = ON_THE_TABLE.get(name, lambda whole: "")(str(state._state))
        yield (state.to_move, public), state.text(viewer) if state.to_move == viewer else None
        if not apply(state, action):
            return


def compare_games(name, seats, rules, games):
    """Returns how many texts were the same after a hidden change."""
    rng, compared = random.Random(name), 0
    for _ in range(games):
        steps, options = random_game(new_state(name, seats, rules), rng)
        seen, actions = who_sees(name, seats, steps), [step.action for step in steps]
        viewer = rng.randrange(seats)
        hidden = [index for index in range(len(steps)) if viewer not in seen[index]]
        expected = list(texts(name, new_state(name, seats, rules), actions, viewer))
        for index in rng.sample(hidden, min(len(hidden), 12)):
            changed = actions.copy()
            changed[index] = rng.choice(options[index])
            later = [
                other
                for other in range(index + 1, len(steps))
                if steps[index].player == steps[other].player == CHANCE
                and actions[other] == changed[index]
            ]
            if name == "dou_dizhu" and not later:
                continue  # It is one of the three cards that are left for the landlord.
            if later and name not in ("go_fish", "hanabi", "repeated_leduc_poker", "tiny_hanabi"):
                if later[0] not in hidden:
                    continue
                changed[later[0]] = actions[index]  # Each card is in the deck once.
            found = texts(name, new_state(name, seats, rules), changed, viewer)
            for at, (one, other) in enumerate(zip(expected, found, strict=False)):
                if one[0] != other[0]:
                    break
                assert one[1] == other[1], f"seat {viewer} can tell that {steps[index][:3]} changed"
                compared += at > index and one[1] is not None and changed != actions
    return compared


def tables():
    for name in sorted(set(CARD_GAMES) - {"solitaire", "goofspiel"}):
        yield name, registry.load(f"openspiel:{name}").usual_seats, {}
    yield from [("go_fish", 3, {}), ("repeated_leduc_poker", 3, {}), ("hanabi", 3, {})]
    yield "crazy_eights", 3, {"use_special_cards": False, "reshuffle": True}


def test_every_card_game_has_its_rules_of_sight_here():
    assert {*SEES_CHANCE, "goofspiel"} == set(CARD_GAMES)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_goofspiel_shows_a_rivals_bid_afterwards_only_if_its_rules_do(is_hidden):
    def told(bid):
        game = new_game("openspiel:goofspiel", rules={"imp_info": is_hidden}, seed=1)
        game.play(game.moves()[0])
        game.play(game.moves()[bid])
        return game.text(0)

    assert (told(1) == told(2)) == is_hidden


@pytest.mark.parametrize(("name", "seats", "rules"), list(tables()))
@pytest.mark.slow
def test_a_seats_text_is_the_same_whatever_it_may_not_see(name, seats, rules):
    assert compare_games(name, seats, rules, 12 if name == "gin_rummy" else 25) >= 5


@pytest.mark.parametrize("name", ["go_fish", "repeated_leduc_poker"])
def test_the_check_finds_the_leaks_in_openspiels_own_text(monkeypatch, name):
    monkeypatch.setitem(MENDED, name, SpielState)
    with pytest.raises(AssertionError, match="can tell"):
        compare_games(name, 2, {}, 25)


def sizes_after(moves, state):
    sizes = [17, 17, 17]
    bids = [step for step in moves if step.name.startswith("Bid")]
    if bids and not state.moves()[-1].text.startswith("Bid"):
        sizes[bids[-1].player] = 20
    for step in moves:
        if step.name != "Pass" and step not in bids:
            sizes[step.player] -= len(re.sub(r"\(\w+\)", "X", step.name).replace("-", ""))
    return sizes


def test_dou_dizhu_tells_the_bids_the_play_to_beat_and_the_sizes_of_the_hands():
    rng, beaten = random.Random(0), 0
    for _ in range(10):
        state, plays = new_state("dou_dizhu", 3, {}), []
        while state.to_move != NOBODY:
            if state.to_move != CHANCE:
                told = state.text(state.to_move)
                sizes = sizes_after([step for step in plays if step.player >= 0], state)
                assert f"by seat: {' '.join(map(str, sizes))}\n" in told
                can_pass = "Playing" in str(state._state) and state.moves()[0].text == "Pass"
                assert ("Play to beat: none" not in told) == can_pass
                if can_pass:
                    beaten += 1
                    last = next(step for step in reversed(plays) if step.name != "Pass")
                    assert told.endswith(f"Play to beat: {last.name} from seat {last.player}")
                assert all(f"seat {s.player} {s.name}" in told for s in plays if s.player >= 0)
            plays.append(apply(state, rng.choice(state._state.legal_actions())))
    assert beaten


@pytest.mark.parametrize("name", CARD_GAMES)
@pytest.mark.parametrize("pick", [0, -1])
def test_it_ends_and_scores_within_its_bounds_if_all_keep_to_one_move(name, pick):
    game = registry.load(f"openspiel:{name}")
    for seats in (2, 3, 4) if name == "go_fish" else [game.usual_seats]:
        ruleset = Ruleset.of(game, seats, RULES.get(name, {}))
        for number in range(8):
            state = game.start(((),) * seats, ruleset.rules, None)
            simulation, moves = Simulation(ruleset, state, bytes([number])), 0
            while not simulation.over:
                simulation.play(simulation.moves()[pick])
                moves += 1
                assert moves < 20_000
            assert min(simulation.scores()) >= min(ruleset.worst)
