"""Plays random hands in Croupier and in PokerKit at once. Any difference is an AssertionError."""

import random
from collections import Counter

from pokerkit import Automation, FixedLimitTexasHoldem, NoLimitTexasHoldem

from referee.cards import DECK
from referee.engine.match import Match
from referee.game import NOBODY, RangedMove
from referee.games import registry
from referee.games.holdem.pots import pots_of
from referee.ruleset import Ruleset

BY_HAND = (Automation.HOLE_DEALING, Automation.BOARD_DEALING, Automation.CARD_BURNING)
AUTOMATIC = tuple(each for each in Automation if each not in BY_HAND)
# Few ranks make many ties.
DECKS = (DECK, DECK, tuple(card for card in DECK if card[0] in "89TJQKA"))


def random_rules(rng, seats):
    big = rng.choice([2, 3, 10, 100])
    ante = rng.choice([0, 0, 1, big // 2])
    depth = rng.choice([2, 5, 20, 200])
    equal = rng.random() < 0.2
    stacks = [ante + (depth * big if equal else rng.randint(1, depth * big)) for _ in range(seats)]
    return {
        "betting": rng.choice(["no-limit", "no-limit", "limit"]),
        "stacks": " ".join(map(str, stacks)),
        "small_blind": rng.choice([1, big // 2, big]),
        "big_blind": big,
        "ante": ante,
    }


def their_state(rules, stacks):
    forced = (AUTOMATIC, True, rules["ante"], (rules["small_blind"], rules["big_blind"]))
    sizes = (rules["big_blind"], 2 * rules["big_blind"])
    if rules["betting"] == "limit":
        return FixedLimitTexasHoldem.create_state(*forced, *sizes, stacks, len(stacks))
    return NoLimitTexasHoldem.create_state(*forced, sizes[0], stacks, len(stacks))


def check_hand(rng, seats):
    """Returns the corners that the hand reached."""
    rules, deck = random_rules(rng, seats), rng.choice(DECKS)
    ruleset = Ruleset.of(registry.load("holdem"), seats, rules)
    match = Match.dealt(ruleset, ruleset.deal(tuple(rng.sample(deck, len(deck)))))
    for _ in range(rng.randrange(seats)):
        match.next_game(match.hands)  # Only the button moves.
    ours, order, seen = match.state, match.state.betting.order, set()
    theirs = their_state(rules, [ours.betting.stakes.stacks[seat] for seat in order])
    for seat in order:
        theirs.deal_hole("".join(match.hands[seat]))
    board = list(match.hands[-1])
    while True:
        while theirs.can_burn_card("??"):
            theirs.burn_card("??")
            theirs.deal_board("".join(board.pop(0) for _ in range(3 if len(board) == 5 else 1)))
        if match.to_move == NOBODY:
            break
        assert theirs.actor_index == order.index(match.to_move), (rules, match.moves)
        moves = {move.kind: move for move in match.legal_moves()}
        sizes = (
            theirs.min_completion_betting_or_raising_to_amount,
            theirs.max_completion_betting_or_raising_to_amount,
        )
        offered = (moves["raise"].least, moves["raise"].most) if "raise" in moves else (None, None)
        assert offered == sizes, (rules, match.moves)
        assert ("fold" in moves) == ("call" in moves) == theirs.can_fold(), (rules, match.moves)
        assert theirs.stacks == [ours.betting.stacks[seat] for seat in order]
        if (
            "raise" not in moves
            and 0 < theirs.checking_or_calling_amount < ours.betting.stacks[match.to_move]
        ):
            seen.add("no raise" if sum(map(bool, theirs.stacks)) > 2 else "")
        move = rng.choices(list(moves.values()), [1 if k == "fold" else 3 for k in moves])[0]
        if isinstance(move, RangedMove):
            small = rng.randint(move.least, min(2 * move.least, move.most))
            move = move.at(rng.choice([move.least, small, small, move.most]))
            theirs.complete_bet_or_raise_to(move.amount)
        else:
            theirs.fold() if move.kind == "fold" else theirs.check_or_call()
        match.play(move)
    assert not theirs.status, (rules, match.moves)
    assert theirs.payoffs == [match.scores()[seat] for seat in order], (rules, match.moves)
    pots = [pot for pot in pots_of(ours.betting.spent(), ours.betting.live) if len(pot.seats) > 1]
    split = len(pots) == 1 and [chips for s, chips in ours.won.items() if s in pots[0].seats]
    corners = {"side pots": len(pots) > 1, "split pot": split and len(split) > 1}
    corners["odd chips"] = corners["split pot"] and pots[0].chips % len(split)
    return {name for name, reached in corners.items() if reached} | seen - {""}


def check_hands(count, seed=0):
    rng = random.Random(seed)
    return Counter(corner for n in range(count) for corner in check_hand(rng, 2 + n % 8))


if __name__ == "__main__":
    print("100,000 hands agree with PokerKit. Among them:", dict(check_hands(100_000, seed=1)))
