"""A game under given rules and seats: all that is the same at every table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from referee.cards import Cards, Hands
from referee.errors import BadRules, Misdeal, blaming
from referee.game import Features, Game, Rules, check_cards

MAX_DECK = 10_000


def seats_text(seats: range) -> str:
    if len(seats) == 1:
        return f"{seats[0]} seat{'s' * (seats[0] > 1)}"
    if seats.step == 1:
        return f"{seats[0]} to {seats[-1]} seats"
    return f"{', '.join(map(str, seats[:-1]))} or {seats[-1]} seats"


def usual_seats(game: Game, rules: Rules, wanted: int = 4) -> int:
    """Return the allowed number of seats that is nearest to the game's own choice, or else to
    `wanted` up to four.
    """
    with blaming(game.name):
        allowed = game.seats_under(game.rules() | dict(rules))
    return min(allowed, key=lambda seats: abs(seats - (game.usual_seats or min(wanted, 4))))


@dataclass(frozen=True)
class Ruleset:
    game: Game
    rules: Rules
    seats: int
    features: Features
    counts_draws: bool = False
    """Whether bots are asked for probabilities, and any luck takes in the draws from those."""

    @classmethod
    def of(cls, game: Game, seats: int, rules: Rules | None = None) -> Self:
        """Check the rules and the seats against the game.

        An option that is not given, as in a store that is older than it, has its default.
        """
        rules, refusal = game.rules() | dict(rules or {}), ""
        for option in game.options:
            if not option.allows(rules[option.name]):
                value = f"{rules[option.name]!r:.60}"
                raise BadRules(f"`{option.name}` cannot be {value}. It is {option.allowed}.")
        with blaming(game.name):
            if seats not in (allowed := game.seats_under(rules)):
                refusal = f"{game.name} is for {seats_text(allowed)}, not {seats}. Change `seats`."
            else:
                try:
                    features = game.features(rules, seats)
                    _check(features, seats)
                except ValueError as error:
                    refusal = f"{game.name} cannot be played so: {error}"
        if refusal:
            raise BadRules(refusal)
        return cls(game, rules, seats, features)

    def keeping(self, scores: bool, luck: bool, draws: bool = False) -> Self:
        """Return a copy that keeps scores and luck only if they are asked for and the game has
        them.
        """
        scoring = self.features.scoring if scores else None
        scoring = scoring and replace(scoring, luck=scoring.luck and luck)
        return replace(self, features=replace(self.features, scoring=scoring), counts_draws=draws)

    @cached_property
    def sides(self) -> tuple[int, ...]:
        """Each seat's side."""
        return tuple(self.features.sides or range(self.seats))

    @cached_property
    def partners(self) -> tuple[tuple[int, ...], ...]:
        """For each seat, all the seats of its side."""
        sides = self.sides
        return tuple(tuple(s for s in range(self.seats) if sides[s] == side) for side in sides)

    @cached_property
    def worst(self) -> Sequence[float]:
        """Each seat's score for a forfeit."""
        worst = self.features.scoring.worst if self.features.scoring else 0
        return worst if isinstance(worst, Sequence) else [worst] * self.seats

    @property
    def has_luck(self) -> bool:
        return bool(self.features.scoring and self.features.scoring.luck)

    def check_partners(self, what: str, given: Sequence[float]) -> None:
        """Raise `Misdeal` unless partners have been given the same."""
        if self.features.sides and any(
            given[seat] != given[side[0]] for seat, side in enumerate(self.partners)
        ):
            raise Misdeal(f"its {what} are {given!r:.100}, but partners must have the same")

    def deal(self, deck: Cards) -> Hands:
        game, lists = self.game, self.seats + self.game.stocks
        with blaming(game.name):
            hands = tuple(map(tuple, game.deal_under(self.rules, deck, self.seats)))
            if len(hands) != lists:
                raise Misdeal(f"it dealt {len(hands)} lists of cards, and not {lists}")
            for hand in hands:
                check_cards(hand)
        return hands


def _check(features: Features, seats: int) -> None:
    check_cards(features.deck)
    if len(features.deck) > MAX_DECK:
        raise Misdeal(f"its deck has {len(features.deck):,} cards; the limit is {MAX_DECK:,}")
    sides = list(features.sides or range(seats))
    if len(sides) != seats or list(dict.fromkeys(sides)) != list(range(len(set(sides)))):
        raise Misdeal(f"its sides are {sides}: give one for each seat, numbered from 0 in order")
    if len(set(sides)) == 1 and not features.scoring:
        raise Misdeal("all of its seats are one side, so it needs scores to be ranked by")
