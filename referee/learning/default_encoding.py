"""Describes any game as numbers, from what turns up in some seeded random games of it."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice

from referee.game import NOBODY, Encoding, Move, RangedMove, View
from referee.guessing.worlds import one_of, with_amount
from referee.ruleset import Ruleset
from referee.simulation import Simulation, dealt_at_random

_TURNS = 6_000
_MOST_ACTIONS = 5_000
_WORDS = 512
SPARE = "other move {}"
"""Moves that the survey never met get these names, in the order in which they are offered."""


def with_three_amounts(named: Mapping[str, Move]) -> Mapping[str, Move]:
    """Put the least, a middle and the most amount in place of each move that takes one."""
    found: dict[str, Move] = {}
    for name, move in named.items():
        if isinstance(move, RangedMove):
            amounts = {"most": move.most, "middle": (move.least + move.most) // 2}
            labels = {n: label for label, n in (amounts | {"least": move.least}).items()}
            found |= {f"{name} ({label})": move.at(n) for n, label in labels.items()}
        else:
            found[name] = move
    return found


def _random_turns(ruleset: Ruleset) -> Iterator[tuple[int, View, Sequence[Move]]]:
    rng = random.Random(0)
    for seed in range(_TURNS):
        game: Simulation = dealt_at_random(ruleset, b"survey %d" % seed)
        while not game.over:
            yield game.to_move, game.view(game.to_move), game.moves()
            game.play(with_amount(one_of(game.moves(), rng), rng))


def _with_any_card(name: str, move: Move, deck: Sequence[str]) -> list[str]:
    """A move of one card is taken to be possible with every card."""
    if len(move.cards) != 1 or move.cards[0] not in name:
        return [name]
    return [name.replace(move.cards[0], card, 1) for card in deck]


def default_encoding(ruleset: Ruleset) -> Encoding:
    seats, deck = ruleset.seats, list(dict.fromkeys(ruleset.features.deck))
    moves, counters, widest = dict[str, Move](), dict[str, float](), 1
    shows_cards: dict[tuple[str, int], bool] = {}
    for seat, view, legal in islice(_random_turns(ruleset), _TURNS):
        named = with_three_amounts(ruleset.game.actions(view, legal))
        moves.update(named)
        widest = max(widest, len(named))
        for name, owner, _, cards in view.piles:
            pile = name, seats if owner == NOBODY else (owner - seat) % seats
            shows_cards[pile] = shows_cards.get(pile, False) or bool(cards)
        for name, _, value in view.counters:
            counters[name] = max(counters.get(name, 1), abs(value))
    actions = sorted({e for name, move in moves.items() for e in _with_any_card(name, move, deck)})
    if len(actions) > _MOST_ACTIONS:  # So many would each be met too seldom to be learnt.
        actions = sorted(name for name, move in moves.items() if len(move.cards) < 2)
    spares = islice(map(SPARE.format, count(1)), 2 * widest)
    return Encoding(
        [*actions[:_MOST_ACTIONS], *spares],
        sorted(pile for pile, shows in shows_cards.items() if shows),
        dict(sorted(counters.items())),
        sorted(shows_cards),
        _WORDS * ruleset.features.text,
    )
