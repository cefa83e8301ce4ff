"""Stands in for the earlier games of a match, of which a seat's turns tell too little."""

import random
from functools import cached_property

from referee.cards import Hands
from referee.chance import Chance
from referee.game import CHANCE, NOBODY, RandomSource, State
from referee.games.sampling import mixed
from referee.guessing.worlds import one_of, with_amount
from referee.ruleset import Ruleset

_TRIES = 6
_MOST_GAMES = 240


class EarlierGames:
    """Random games take their place, so that a dealer's turn or a winner's lead can be right."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset, self._game, self._rng = ruleset, ruleset.game, random.Random(0)
        self._match: list[State | None] = [None]

    def _hands(self, rng: RandomSource) -> Hands:
        return self._ruleset.deal(tuple(mixed(self._ruleset.features.deck, rng)))

    def _played_after(self, previous: State | None, rng: RandomSource) -> State:
        state = self._game.start(self._hands(rng), self._ruleset.rules, previous)
        chance = Chance(repr(rng.random()).encode(), "")
        while state.to_move != NOBODY:
            if state.to_move == CHANCE:
                state.let_chance(chance)
            else:
                state.play(with_amount(one_of(state.moves(), rng), rng))
        return state

    def _after(self, games: int) -> State | None:
        while len(self._match) <= games:
            self._match.append(self._played_after(self._match[-1], self._rng))
        return self._match[games]

    @cached_property
    def carried(self) -> set[str] | None:
        """The counters that carry over from game to game, or None if nothing at all does."""
        names, matters = set[str](), False
        for games in range(1, _TRIES):
            hands, rules = self._hands(self._rng), self._ruleset.rules
            first, later = (self._game.start(hands, rules, e) for e in (None, self._after(games)))
            for seat in range(self._ruleset.seats):
                one, other = first.view(seat), later.view(seat)
                names |= {each.name for each in {*one.counters} ^ {*other.counters}}
                matters |= [*one.piles] != [*other.piles]
            matters |= (first.to_move, [*first.opening]) != (later.to_move, [*later.opening])
        return names if names or matters else None

    def before(self, number: int, rng: RandomSource) -> State | None:
        """Return a game that could have come before this one, if it makes a difference."""
        if number == 1 or self.carried is None:
            return None
        return self._played_after(self._after((number - 2) % _MOST_GAMES), rng)
