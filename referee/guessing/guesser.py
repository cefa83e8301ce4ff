"""Finds a world that agrees with what a seat has seen, and then others like it.

It finds the first by hill climbing: where a world shows one card and the seat saw another, the two
change places. The rest come from a Metropolis chain, whose every step is as likely as its reverse.
So in the long run each world that agrees comes as often as its deal and its chance do.
"""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from referee.game import Event, Move, RandomSource, State
from referee.games.sampling import mixed
from referee.guessing.earlier_games import EarlierGames
from referee.guessing.evidence import Evidence
from referee.guessing.worlds import Departure, Replay, World, one_of, with_amount
from referee.ruleset import Ruleset

MOST_STEPS = 50_000
"""Without a deadline, it gives up after replaying so many moves for one turn."""
_PATIENCE = 25
"""After so many tries with no gain, it takes a step back."""
_HOPELESS = 40
"""After so many of those, it begins with another world."""
_BURN_IN = 4
_LOCAL_STEPS = 3


class NoDealFound(ValueError):
    """No deal that agrees with a seat's turns was found in time."""


class Guesser:
    """It follows one seat through one game, and goes on from the world that it last had."""

    def __init__(
        self, ruleset: Ruleset, evidence: Evidence, number: int, earlier: EarlierGames
    ) -> None:
        self._ruleset, self._evidence, self._number = ruleset, evidence, number
        self._earlier = earlier
        self.ignored = (number > 1 and earlier.carried) or set()
        self._now: Replay
        self._sight: object = None
        """The latest sight when `_now` was replayed."""
        self._steps = 0
        self._deadline: float | None = None
        self._is_bound = False
        """Whether the rules have ever refused a mixing of all the unseen cards."""
        self._last_seen: dict[str, int] = {}
        self._kinds: dict[str, str] = {}
        """In a game of words, the kind of each move's text. That is what chance calls the card."""

    def sample(self, rng: RandomSource, deadline: float | None) -> State:
        """Return a state at the seat's latest turn."""
        is_new, self._deadline = self._sight is not self._evidence.sights[-1], deadline
        if is_new:
            self._now = self._replay(self._now.world if self._sight else self._any_world(rng), rng)
            self._sight, self._steps = self._evidence.sights[-1], 0
            self._last_seen = self._evidence.last_seen()
        is_new = is_new or bool(self._now.departure)
        self._climb(rng)
        for _ in range(_BURN_IN * is_new + 1):
            self._wander(rng)
        return self._now.state.clone()

    @property
    def events(self) -> Sequence[Event]:
        """Those of the latest sample, with all their cards."""
        return self._now.events

    def _any_world(self, rng: RandomSource) -> World:
        deck = mixed(self._ruleset.features.deck, rng)
        return World([deck], self._earlier.before(self._number, rng))

    def _replay(self, world: World, rng: RandomSource | None) -> Replay:
        ruleset, game = self._ruleset, self._ruleset.game
        hands = game.deal_under(ruleset.rules, tuple(world.shuffles[0]), ruleset.seats)
        state = game.start(tuple(map(tuple, hands)), ruleset.rules, world.previous)
        replay = Replay(ruleset, self._evidence, self.ignored, world, rng).play_from(state)
        self._steps += 5 + len(replay.offered) + len(replay.outcomes_offered)
        return replay

    def _climb(self, rng: RandomSource) -> None:
        """Change the world until it agrees, and begin afresh whenever that seems hopeless."""
        best, setbacks = self._now, 0
        try:
            while self._now.departure:
                self._mend_at_random(rng)
                if not self._now.heard and setbacks % 3 == 0:  # No events point the way.
                    self._try_each_new_choice(rng)
                setbacks = 0 if self._now.merit > best.merit else setbacks + 1
                if self._now.merit >= best.merit:
                    best = self._now
                elif setbacks % 4 == 0 and setbacks < _HOPELESS:
                    self._now = best
                if setbacks % _HOPELESS == _HOPELESS - 1:
                    self._now = self._replay(self._any_world(rng), rng)
                elif departure := self._now.departure:
                    self._now = self._replay(self._a_step_back(departure, rng), rng)
        except NoDealFound:
            self._now = max(best, self._now, key=lambda each: each.merit)
            raise

    def _a_step_back(self, departure: Departure, rng: RandomSource) -> World:
        """Return a world that is a little different, even if it is worse."""
        if self._now.heard or not self._now.sights or rng.random() < 0.3:
            return self._mended(self._now, departure, rng)
        world, (moves, picks) = self._now.world.copy(), self._now.settled
        del world.moves[max(0, moves - 1) :], world.picks[picks:]
        return world

    def _go_if_no_worse(self, world: World, rng: RandomSource) -> Replay:
        if time.monotonic() > self._deadline if self._deadline else self._steps > MOST_STEPS:
            raise NoDealFound("no deal that agrees with these turns was found in time")
        if (new := self._replay(world, rng)).merit >= self._now.merit:
            self._now = new
        return new

    def _mend_at_random(self, rng: RandomSource) -> None:
        tries = 0
        while (departure := self._now.departure) and tries < _PATIENCE:
            merit = self._now.merit
            new = self._go_if_no_worse(self._mended(self._now, departure, rng), rng)
            tries = 0 if new.merit > merit else tries + 1

    def _try_each_new_choice(self, rng: RandomSource) -> None:
        """Try every other way for each move and pick since the last sight that agreed."""
        moves, picks = self._now.settled
        since = max(0, moves - self._ruleset.seats)  # Those just before it may have been sealed.
        choices = [(False, n) for n in range(picks, len(self._now.outcomes_offered))]
        for is_move, number in choices + [(True, n) for n in range(since, len(self._now.offered))]:
            start = self._now
            offered = start.offered if is_move else start.outcomes_offered
            if not start.departure or number >= len(offered):
                continue
            earlier = [] if is_move else start.world.picks[picks:number]
            for other in [*mixed(offered[number], rng), *earlier]:
                world = start.world.copy()
                if is_move:
                    world.moves[number] = with_amount(other, rng)
                elif other in earlier:
                    _swap(world.picks, number, picks + earlier.index(other), world)
                elif other in world.picks[number:]:
                    _swap(world.picks, number, world.picks.index(other, number), world)
                else:
                    world.picks[number] = other
                if world.parts() != start.world.parts():
                    new = self._go_if_no_worse(world, rng)
                    if new.merit > start.merit or (new.shown == start.shown and not is_move):
                        break

    def _mended(self, replay: Replay, departure: Departure, rng: RandomSource) -> World:
        """Return a world that may come further, by one change."""
        world, played = replay.world.copy(), len(replay.offered)
        wanted, found, in_words = departure.wanted, departure.found, self._ruleset.features.text
        if in_words:
            self._kinds |= {move.text: move.kind for moves in replay.offered[-8:] for move in moves}
            wanted, found = (self._as_outcomes(each, replay) for each in (wanted, found))
        if found and rng.random() < 0.7:
            wanted = wanted or self._unseen(world, rng)
            if len(wanted) != len(found) or rng.random() < 0.4:
                wanted, found = mixed(wanted, rng)[: 1 + int(rng.random() * 5)], mixed(found, rng)
            _exchange(world, wanted, found, len(replay.shuffled_at), rng)
            world.must_rename = rng.random() < 0.5
            if played and not in_words and not world.must_rename:
                world.moves[played - 1] = None
        elif rng.random() < 0.3 and (twins := _twins(replay)):
            number, world.moves[number] = twins[_recent(len(twins), rng)]
        elif played and rng.random() < 0.75:
            self._change_a_move(world, replay, _recent(played, rng), [*departure.wanted], rng)
        elif world.previous and rng.random() < 0.5:
            world.previous = self._earlier.before(self._number, rng)
        else:
            one_of(self._changes_of_chance(replay), rng)(world, rng)
        return world

    def _unseen(self, world: World, rng: RandomSource) -> list[str]:
        """Return a card to take the place of one that would have made a seat play otherwise."""
        cards = [*world.shuffles[0], *map(str, world.picks)]
        return mixed([card for card in cards if card not in self._last_seen] or cards, rng)[:1]

    def _as_outcomes(self, words: Sequence[str], replay: Replay) -> list[str]:
        known = {str(outcome) for outcomes in replay.outcomes_offered[:3] for outcome in outcomes}
        return [self._kinds.get(w, w) for w in words if w in self._kinds or w in known]

    def _change_a_move(
        self, world: World, replay: Replay, number: int, hints: list[str], rng: RandomSource
    ) -> None:
        moves = replay.offered[number]
        hinted = [move for move in moves if any(e in hints for e in (move.text, *move.cards))]
        amounts = [event.value for event in self._evidence.events[replay.heard :][:8]]
        is_led = rng.random() < 0.6
        move = one_of(hinted if hinted and is_led else moves, rng)
        world.moves[number] = with_amount(move, rng, amounts * is_led)
        if rng.random() < 0.3:
            del world.moves[number + 1 :]

    def _changes_of_chance(self, replay: Replay) -> list[Callable[[World, RandomSource], None]]:
        """Return the small changes to the cards that this world allows. Each is its own reverse."""
        picks = len(replay.outcomes_offered)

        def swap_two_cards(world: World, rng: RandomSource) -> None:
            if order := one_of(world.shuffles[: len(replay.shuffled_at)], rng):
                _swap(order, one_of(range(len(order)), rng), one_of(range(len(order)), rng), world)

        def swap_two_picks(world: World, rng: RandomSource) -> None:
            _swap(world.picks, one_of(range(picks), rng), one_of(range(picks), rng), world)

        def pick_again(world: World, rng: RandomSource) -> None:
            number = one_of(range(picks), rng)
            old, new = world.picks[number], one_of(replay.outcomes_offered[number], rng)
            world.picks[number], world.renamed = new, {str(old): str(new)}

        changes: list[Callable[[World, RandomSource], None]] = [swap_two_picks, pick_again] * bool(
            picks
        )
        return [*changes, swap_two_cards] if replay.world.shuffles[0] or not picks else changes

    def _wander(self, rng: RandomSource) -> None:
        """Take some steps of the chain: large ones for the unseen cards, and then small ones."""
        for number, since in enumerate(self._now.shuffled_at):
            if not self._try(self._with_unseen_mixed(number, since, None, rng), rng):
                self._is_bound = True
            if self._is_bound:
                self._try(self._with_unseen_mixed(number, since, 5, rng), rng)
        for _ in range(_LOCAL_STEPS):
            one_of(self._changes_of_chance(self._now), rng)(world := self._now.world.copy(), rng)
            self._try(world, rng)
        open_moves = [n for n, moves in enumerate(self._now.offered) if _is_open(moves)]
        secret = [number for number in open_moves if self._now.are_secret[number]]
        recent = secret[1 - self._ruleset.seats :] if self._ruleset.seats > 1 else []
        for number in [*recent, *(one_of(each, rng) for each in (secret, open_moves) if each)]:
            if number < len(self._now.offered):
                world = self._now.world.copy()
                world.moves[number] = with_amount(one_of(self._now.offered[number], rng), rng)
                self._try(world, rng)

    def _with_unseen_mixed(
        self, number: int, since: int, most: int | None, rng: RandomSource
    ) -> World:
        """Mix the cards of one shuffle that have not been seen since, or so many of them."""
        world = self._now.world.copy()
        order = world.shuffles[number] if number < len(world.shuffles) else []
        places = [
            n
            for n, card in enumerate(order)
            if self._last_seen.get(card, -1) < since + (number > 0)
        ]
        places = sorted(mixed(places, rng)[:most]) if most else places
        for place, card in zip(places, mixed([order[each] for each in places], rng), strict=True):
            world.renamed[order[place]], order[place] = card, card
        return world

    def _try(self, world: World, rng: RandomSource) -> bool:
        """Go to this world if it agrees, as often as its chance calls for."""
        now = self._now
        if world.parts() == now.world.parts():
            return True
        new = self._replay(world, None)
        odds = new.log_chance - now.log_chance
        if is_taken := not new.departure and math.log(1 - rng.random()) <= odds:
            self._now = new
        return is_taken


def _twins(replay: Replay) -> list[tuple[int, Move]]:
    """Return the other ways in which the same cards could have been played, with their places."""
    return [
        (number, other)
        for number, (move, moves) in enumerate(
            zip(replay.world.moves, replay.offered, strict=False)
        )
        if move and move.cards
        for other in moves
        if other.cards == move.cards and other != move and not other.bounds
    ]


def _is_open(moves: Sequence[Move]) -> bool:
    return len(moves) > 1 or bool(moves[0].bounds)


def _recent(count: int, rng: RandomSource) -> int:
    """Return one of so many positions, most often one of the last few."""
    span = count if rng.random() < 0.2 else min(count, 1 + int(rng.random() * 6))
    return count - 1 - int(rng.random() * span)


def _swap(items: list[Any], one: int, other: int, world: World) -> None:
    items[one], items[other] = items[other], items[one]
    world.renamed |= {str(items[one]): str(items[other]), str(items[other]): str(items[one])}


def _exchange(
    world: World, wanted: Sequence[str], found: Sequence[str], shuffles: int, rng: RandomSource
) -> None:
    """Put each wanted card where the one found was, in the latest shuffle that had that."""
    sources = [world.picks, *world.shuffles[:shuffles]][::-1]
    if rng.random() < 0.15:
        sources = mixed(sources, rng)
    for source in sources:
        names = list(map(str, source))
        if set(found[: len(wanted)]) <= set(names):
            break
    order, settled = mixed(range(len(names)), rng), dict[int, str]()
    for new, old in zip(wanted, found, strict=False):
        place = next((n for n in order if names[n] == old and n not in settled), None)
        if place is not None:
            settled[place] = new
    for place, new in settled.items():
        if str(source[place]) != new:
            loose = (n for n in order if str(source[n]) == new != settled.get(n))
            if (other := next(loose, None)) is not None:
                _swap(source, place, other, world)
            elif source is world.picks and (new.isdigit() or isinstance(source[place], str)):
                source[place] = type(source[place])(new)
    world.renamed = {
        old: str(new) for old, new in zip(names, source, strict=True) if old != str(new)
    }
