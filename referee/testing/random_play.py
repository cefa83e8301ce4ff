"""Random matches for the checks, and playing them again."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

from referee.cards import Hands
from referee.deals import shuffled
from referee.engine.match import Match
from referee.errors import BadRules, GameError
from referee.game import NOBODY, Game, Move, RangedMove, Rules
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset

SECRET = b"checks"


@dataclass(frozen=True)
class Played:
    hands: Hands
    moves: Sequence[tuple[int, Move]]


@contextmanager
def as_failure() -> Iterator[None]:
    """Turn an error that would stop a run into a failed check."""
    try:
        yield
    except (GameError, BadRules) as error:
        raise AssertionError(str(error)) from None


def new_feed(ruleset: Ruleset, hands: Hands, secret: bytes = SECRET) -> Feed:
    return Feed(Match.dealt(ruleset, hands, secret))


def positions(ruleset: Ruleset, played: Sequence[Played]) -> Iterator[Feed]:
    """Yield the match's feed before each move, and at each game's end."""
    feed = new_feed(ruleset, played[0].hands)
    for number, game in enumerate(played):
        if number:
            feed.finish_game()
            feed.match.next_game(game.hands)
        for _, move in game.moves:
            yield feed
            feed.match.play(move)
        yield feed


class RandomPlay:
    game: Game
    matches = 6
    """How many to play, for each number of seats and each set of rules."""
    rules: Sequence[Rules] = ()
    """Sets of options to try, beside the presets."""

    def choose(self, moves: Sequence[Move], rng: random.Random) -> Move:
        """Override this to steer play into corners that chance seldom reaches."""
        return rng.choice(moves)

    def deal(self, seats: int, rng: random.Random) -> Hands:
        ruleset = self._ruleset
        return ruleset.deal(shuffled(rng.randbytes(8), "checks", tuple(ruleset.features.deck)))

    def _rulesets(self) -> Iterator[Ruleset]:
        game = self.game
        for rules in (*map(game.rules, game.presets or [""]), *self.rules):
            for seats in game.seats_under(game.rules() | dict(rules)):
                with as_failure():
                    yield Ruleset.of(game, seats, rules)

    def _matches(self) -> Iterator[tuple[Ruleset, list[Played], random.Random]]:
        for (kind, ruleset), index in product(enumerate(self._rulesets()), range(self.matches)):
            rng = random.Random(f"{kind}/{index}")
            yield ruleset, self._play(ruleset, min(self.game.games, 3), rng), rng

    @as_failure()
    def _play(self, ruleset: Ruleset, games: int, rng: random.Random) -> list[Played]:
        self._ruleset = ruleset
        feed, played = new_feed(ruleset, self.deal(ruleset.seats, rng)), []
        match = feed.match
        while True:
            moves: list[tuple[int, Move]] = []
            while match.to_move != NOBODY:
                feed.turn(1)
                move = with_amount(self.choose(feed.encoder.offered, rng), rng)
                moves.append((match.to_move, move))
                match.play(move)
            played.append(Played(match.hands, moves))
            if len(played) == games or match.ends_match():
                return played
            feed.finish_game()
            match.next_game(self.deal(ruleset.seats, rng))


def with_amount(move: Move, rng: random.Random) -> Move:
    """Choose an amount for a move that needs one.

    It is mostly small, and is often at either end.
    """
    if not isinstance(move, RangedMove):
        return move
    between = move.least + int((move.most - move.least) * rng.random() ** 4)
    return move.at(rng.choice([move.least, between, between, between, move.most]))
