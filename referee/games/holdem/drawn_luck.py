"""How much of a hand's result the draws from the bots' own mixes gave: AIVAT's other term.

Each move of a mix has a value for its seat, which is fixed before the draw. The luck is the drawn
move's value less the mean of them all. The referee draws by the stated probabilities, so the mean
of that is zero whatever the bots state, and however poor the values are.

Stored tournaments are verified against this, so it can never change.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import fsum
from typing import NamedTuple

from referee.cards import DECK
from referee.game import Move
from referee.games.holdem.betting import BOARD, FOLD, RIVER, Betting, after_blinds, move_of
from referee.games.holdem.luck import GROWTH, MOST_SHUFFLES, PLACE_IN_DECK, Hand
from referee.games.holdem.shares import WHOLE, Question, shares_of

Mixes = Mapping[int, Mapping[str, float]]


class Draw(NamedTuple):
    betting: Betting
    mix: Mapping[str, float]
    drawn: str
    folding: Mapping[int, float]
    """The probability of folding that each seat last stated in this hand."""


def _move(text: str) -> Move:
    kind, _, amount = text.partition(" ")
    return move_of(kind, int(amount or 0))


def _draws(last: Betting, moves: Sequence[str], mixes: Mixes) -> Iterator[Draw]:
    betting, folding = after_blinds(last.stakes, last.order[0]), dict[int, float]()
    for index, text in enumerate(moves[: max(mixes, default=-1) + 1]):
        if len(mix := mixes.get(index, {})) > 1:
            if betting.moves[0] == FOLD:
                folding = folding | {betting.to_move: mix.get("fold", 0)}
            yield Draw(betting, mix, text, folding)
        betting = betting.after(_move(text))


def _value(draw: Draw, move: Move, share: float) -> float:
    """Return what a move is likely to win for its seat, which has this share of a showdown."""
    betting, stakes, seat = draw.betting, draw.betting.stakes, draw.betting.to_move
    spent, rivals = betting.spent(), [each for each in betting.live if each != seat]
    if move == FOLD:
        return -spent[seat]
    most = min(stakes.at_risk(seat), max(map(stakes.at_risk, rivals)))
    called = min(max(spent), most)
    staked = min(spent[seat] - betting.bets[seat] + move.amount, most) if move.amount else called
    later = GROWTH[BOARD[betting.street]] * (2 * stakes.big_blind if stakes.limit else staked) / 4
    dead = sum(spent) - sum(spent[each] for each in betting.live)
    edge = share * len(betting.live) - 1
    value = edge * (staked + min(later, most - staked)) + share * dead
    if betting.street < RIVER:  # A seat that has been ready to fold may well give up later.
        giving_up = 0.75 * draw.folding.get(seat, 0) * (1 + (2 * share - 1) / 2)
        value -= giving_up * min(staked, most - staked)
    all_fold = 1.0 if staked > called else 0.0
    for rival in rivals:  # In no-limit, each is taken to fold about as often as theory allows.
        usual = 0.9 * (staked - called) / (staked + called)
        all_fold *= draw.folding.get(rival, 0) if stakes.limit else usual
    return all_fold * (dead + called * len(rivals)) + (1 - all_fold) * value


def luck_of_draws(hands: Sequence[tuple[Hand, Sequence[str], Mixes]]) -> list[list[float]]:
    """Return each seat's luck in each hand, given its moves and their mixes."""
    seats = len(hands[0][0].holes)
    lucks = [[0.0] * seats for _ in hands]
    by_board = defaultdict[int, list[tuple[Question, list[Draw], list[float]]]](list)
    for (hand, moves, mixes), luck in zip(hands, lucks, strict=True):
        cards = [PLACE_IN_DECK[card] for some in (*hand.holes, hand.board) for card in some]
        streets = defaultdict[int, list[Draw]](list)
        for draw in _draws(hand.betting, moves, mixes):
            streets[BOARD[draw.betting.street]].append(draw)
        for out, draws in streets.items():
            endless = hand.chance.lots(str(5 - out), len(DECK) - 2 * seats - out)
            lots, live = (
                [*islice(endless, MOST_SHUFFLES.get(out, 0))],
                [d.betting.live for d in draws],
            )
            by_board[out].append((Question(cards[: 2 * seats + out], lots, live), draws, luck))
    for _, asked in sorted(by_board.items()):
        all_shares, boards_in_a_shuffle = shares_of([each[0] for each in asked], seats)
        next_shares = iter(all_shares).__next__
        for question, draws, luck in asked:
            whole = WHOLE * boards_in_a_shuffle * (len(question.lots) or 1)
            for draw in draws:
                _add(draw, [parts / whole for parts in next_shares()], luck)
    return lucks


def _add(draw: Draw, shares: Sequence[float], luck: list[float]) -> None:
    """What the seat gains, its rivals lose, each as far as it stands to win the pot."""
    seat = draw.betting.to_move
    values = {text: _value(draw, _move(text), shares[seat]) for text in draw.mix}
    mean = fsum(draw.mix[text] * values[text] for text in values) / fsum(draw.mix.values())
    luck[seat] += (gain := values[draw.drawn] - mean)
    stakes = {rival: shares[rival] + 0.01 for rival in draw.betting.live if rival != seat}
    for rival, stake in stakes.items():
        luck[rival] -= gain * (stake / fsum(stakes.values()))
