"""The checks that hidden cards and sealed choices stay hidden."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from referee.cards import Card, Hands
from referee.chance import Chance
from referee.engine.match import Match, list_moves
from referee.game import NOBODY, Event, Game, Move, find
from referee.guessing.evidence import as_heard
from referee.protocol import wire
from referee.protocol.encoder import Extras
from referee.ruleset import Ruleset
from referee.testing.random_play import SECRET, Played, RandomPlay, new_feed, positions, with_amount

_IN_WORDS = 60
"""So many of a game's first turns are also compared as the text that a language model gets."""


@dataclass(frozen=True)
class Knowledge:
    """Which cards the rules let a seat know. It is stated apart from the game, to test the game."""

    own_hand: bool = True
    public: Sequence[str] = ("play",)
    """Kinds of event whose cards everyone may know."""
    private: Sequence[str] = ()
    """Kinds of event whose cards only the event's seat and target may know."""
    telling: Sequence[str] = ()
    """Kinds of event after which the rules let hidden cards decide who moves next."""
    sealed: Sequence[str] = ()
    """Kinds of move that nobody may learn of until each seat in that round has made one.

    A move is also taken to be sealed if its events do not say what it was, or if it is made in a
    `SimultaneousState`.
    """
    open: Sequence[str] = ()
    """Kinds of move that everyone may see on the table, although no event says what they were."""

    def cards(self, seat: int, hands: Hands, events: Sequence[Event]) -> set[Card]:
        own = hands[seat] if self.own_hand and seat != NOBODY else ()
        return {*own, *(card for cards in self.shown(seat, events) for card in cards)}

    def shown(self, seat: int, events: Sequence[Event]) -> list[set[Card]]:
        return [
            set(event.cards)
            for event in events
            if event.kind in self.public
            or (event.kind in self.private and NOBODY != seat in (event.seat, event.target))
        ]


@dataclass(frozen=True)
class _Moment:
    """A position, as one viewer meets it."""

    known: object
    """What the rules let the viewer learn since the moment before."""
    to_move: int
    may_tell: bool
    """Whether the rules let hidden cards decide whose turn it is."""
    events: Sequence[bytes]
    heard: Sequence[bytes]
    parts: Mapping[str, object]
    """What it heard, by the name of each pile, counter and event."""

    def difference(self, other: "_Moment") -> str:
        """Say which part differs between this and another."""
        for name in (*self.parts, *other.parts):
            if (one := self.parts.get(name, "absent")) != (two := other.parts.get(name, "absent")):
                return f"{name} is {one!s:.80} one way, and {two!s:.80} the other"
        return "the text for a language model differs"


def _parts(match: Match, news: Sequence[Event], viewer: int) -> dict[str, object]:
    def of(owner: int) -> str:
        return "" if owner == NOBODY else f" of seat {owner}"

    parts, view = dict[str, object](), match.view(viewer)
    for number, event in enumerate(as_heard(each, viewer) for each in news):
        name = f"the event `{event.kind}`{of(event.seat)}"
        parts[name + f" ({number + 1})" * (name in parts)] = repr(Game.describe(match.game, event))
    for pile in view.piles:
        parts[f"the pile `{pile.name}`{of(pile.owner)}"] = " ".join(pile.cards) or pile.size
    parts |= {f"the counter `{each.name}`{of(each.owner)}": each.value for each in view.counters}
    if viewer == match.to_move != NOBODY:
        parts["its list of moves"] = list_moves(match.legal_moves())
    return parts | {"its text": repr(match.text(viewer))}


class HidingChecks(RandomPlay):
    knowledge = Knowledge()

    def test_hidden_cards_stay_hidden(self) -> None:
        """Exchange cards that a viewer may not know, and it must be sent the very same bytes.

        Whose turn it is tells the table something too, so that must not change either.
        """
        compared = 0
        for ruleset, played, rng in self._matches():
            for viewer in (NOBODY, rng.randrange(ruleset.seats)):
                for _ in range(4):
                    *earlier, last = played[: rng.randint(1, len(played))]
                    length = int(rng.random() ** 3 * (len(last.moves) + 1))  # Mostly early.
                    cut = Played(last.hands, last.moves[: rng.choice([length] * 3 + [None])])
                    compared += self._compare_exchanges(ruleset, earlier, cut, viewer, rng)
        has_secrets = self.knowledge.sealed or self._has_simultaneous_moves()
        assert compared or has_secrets, "no hidden cards could be exchanged, so nothing was checked"

    def _has_simultaneous_moves(self) -> bool:
        ruleset, played, _ = next(self._matches())
        return new_feed(ruleset, played[0].hands).match.is_simultaneous

    def test_sealed_choices_stay_hidden(self) -> None:
        """Change what a seat has secretly chosen, and the others must be sent the same bytes."""
        for ruleset, (game, *_), rng in self._matches():
            rounds = [each for each in _rounds(ruleset, game) if len(each) > 1]
            for indexes in [*rounds[:1], *rng.sample(rounds, min(len(rounds), 2))]:
                self._compare_choices(ruleset, game, rng.choice(indexes[:-1]), indexes[-1], rng)

    def _compare_choices(
        self, ruleset: Ruleset, game: Played, index: int, last: int, rng: random.Random
    ) -> None:
        """Change one move, and compare all that follows until the last of its round."""
        (seat, move), before, after = (
            game.moves[index],
            game.moves[:index],
            game.moves[index + 1 : last],
        )
        *_, feed = positions(ruleset, [Played(game.hands, before)])
        is_declared = feed.match.is_simultaneous or move.kind in self.knowledge.sealed
        legal = [with_amount(each, rng) for each in feed.match.legal_moves() for _ in range(3)]
        is_face_up = any(
            e.public and e.cards == move.cards != () for e in feed.match.state.play(move)
        )
        is_open = is_face_up or move.kind in self.knowledge.open or ruleset.features.text
        if is_open and not is_declared:
            return
        if not (others := [each for each in legal if each != move]):
            return
        changed = rng.choice([each for each in others if each.kind == move.kind] or others)
        for viewer in (NOBODY, *(other for other, _ in game.moves[index + 1 : last + 1])):
            one, other = (
                list(
                    self._moments(
                        ruleset, [Played(game.hands, [*before, (seat, m), *after])], viewer
                    )
                )
                for m in (move, changed)
            )
            for expected, found in zip(one[index + 1 :], other[index + 1 :], strict=False):
                if expected.events != found.events and not is_declared:
                    break  # The game has announced the move.
                who = "a spectator" if viewer == NOBODY else f"seat {viewer}"
                assert (expected.to_move, expected.heard) == (found.to_move, found.heard), (
                    f"{who} can tell that seat {seat} chose {move.text!r} and not "
                    f"{changed.text!r}, before all have chosen: {expected.difference(found)}. For "
                    "secret choices, use a SimultaneousState. If this move is "
                    "public, say what it was in an event, or list its kind under `open`"
                )

    def _compare_exchanges(
        self, ruleset: Ruleset, earlier: list[Played], last: Played, viewer: int, rng: random.Random
    ) -> int:
        *_, feed = positions(ruleset, [*earlier, last])
        match = feed.match
        others = {
            _in_words(exchange): (_exchanged(last, exchange), SECRET)
            for exchange in self._exchanges(match, viewer, rng)
        }
        if match.chance.outcomes:
            others["chance fell another way, out of its sight"] = last, rng.randbytes(8)
        expected, compared = list(self._moments(ruleset, [*earlier, last], viewer)), 0
        before = sum(len(game.moves) + 1 for game in earlier)
        who = "a spectator" if viewer == NOBODY else f"seat {viewer}"
        for change, (changed, secret) in others.items():
            found = self._moments(ruleset, [*earlier, changed], viewer, secret)
            for index, (one, other) in enumerate(zip(expected, found, strict=False)):
                excused = one.to_move != other.to_move and one.may_tell and other.may_tell
                if one.known != other.known or excused:
                    break
                assert one.to_move == other.to_move, (
                    f"{who} can tell that {change}, since seat {other.to_move} is then to move, "
                    f"and not seat {one.to_move}. Ask every seat, even one with a single move"
                )
                if one.heard != other.heard:
                    raise AssertionError(f"{who} can tell that {change}: {one.difference(other)}")
                compared += index >= before
        return compared

    def _exchanges(self, match: Match, viewer: int, rng: random.Random) -> list[dict[Card, Card]]:
        """Return some ways to exchange hidden cards: all of them at once, and then in pairs.

        A card is exchanged only for one of which the deck has as many.
        """
        copies = Counter(match.ruleset.features.deck)
        hidden = sorted(copies.keys() - self.knowledge.cards(viewer, match.hands, match.events))
        if len(hidden) < 2:
            return []
        alike = {n: [c for c in hidden if copies[c] == n] for n in sorted(set(copies.values()))}
        moved = [c for event in match.events[match.seats :] for c in event.cards if c in hidden]
        pairs = [(c, rng.choice(alike[copies[c]])) for c in [*moved[:4], *rng.sample(hidden, 2)]]
        mixed = [zip(cards, rng.sample(cards, len(cards)), strict=True) for cards in alike.values()]
        swaps = [{one: other, other: one} for one, other in pairs if one != other]
        return [dict(pair for each in mixed for pair in each), *swaps]

    def _moments(
        self, ruleset: Ruleset, played: Sequence[Played], viewer: int, secret: bytes = SECRET
    ) -> Iterator[_Moment]:
        """Yield what the viewer is sent before each move, and at each game's end.

        They stop at a move that is not legal.
        """
        feed = new_feed(ruleset, played[0].hands)
        match = feed.match
        for number, game in enumerate(played):
            if number:
                match.next_game(game.hands)
            if secret != SECRET and number == len(played) - 1:
                match.chance = Chance(secret, "")
            told = 0
            for step in (*game.moves, None):
                news, told, seat = match.events[told:], len(match.events), match.to_move
                words = wire.text(match.text(viewer))
                said = [event[viewer] for event in wire.events(news, match.seats)]
                heard = [wire.turn(1, 0, words, said, match.view(viewer), ())]
                end = feed.finish_game() if seat == NOBODY else None
                if viewer != NOBODY and seat in (viewer, NOBODY):
                    heard += feed.game_ends(viewer)
                if viewer == seat != NOBODY:
                    heard.append(feed.turn(1, extras=Extras(text=len(match.moves) < _IN_WORDS)))
                cards = self.knowledge.cards(viewer, match.hands, news)
                drawn = list(filter(None, self.knowledge.shown(viewer, news)))
                known = cards, drawn, end and (end.places, end.scores)
                yield _Moment(
                    known,
                    seat,
                    self._may_tell(match, news),
                    said,
                    heard,
                    _parts(match, news, viewer),
                )
                if step:
                    if step[0] != seat or not (move := _like(step[1], match.legal_moves())):
                        return
                    match.play(move)

    def _may_tell(self, match: Match, news: Sequence[Event]) -> bool:
        """Say whether it is fair that the viewer learns whose turn it is.

        The deal can decide who begins, and a seat can be called on for a card that it holds.
        """
        if not match.moves or any(event.kind in self.knowledge.telling for event in news):
            return True
        if match.to_move == NOBODY:
            return False
        return bool(set.intersection(*(set(move.cards) for move in match.legal_moves())))


def _rounds(ruleset: Ruleset, game: Played) -> list[list[int]]:
    """Group a game's moves, by their indexes, into those that may have been made at once.

    Unless the game says which those are, they are runs of one kind of move by different seats.
    """
    rounds: list[list[int]] = []
    goes_on = False
    for index, (feed, (seat, move)) in enumerate(
        zip(positions(ruleset, [game]), game.moves, strict=False)
    ):
        if not feed.match.is_simultaneous:
            earlier = [game.moves[each] for each in rounds[-1]] if rounds else []
            goes_on = bool(earlier) and all(s != seat and m.kind == move.kind for s, m in earlier)
        if not goes_on:
            rounds.append([])
        rounds[-1].append(index)
        goes_on = len(feed.match.choosers()) > 1
    return rounds


def _in_words(exchange: dict[Card, Card]) -> str:
    cards = " and ".join(exchange) if len(exchange) == 2 else "all the cards that it may not know"
    return f"{cards} were exchanged"


def _exchanged(played: Played, exchange: dict[Card, Card]) -> Played:
    def swap(cards: Sequence[Card]) -> tuple[Card, ...]:
        return tuple(exchange.get(card, card) for card in cards)

    moves = [(seat, Move(move.text, swap(move.cards), move.kind)) for seat, move in played.moves]
    return Played(tuple(map(swap, played.hands)), moves)


def _like(wanted: Move, legal: Sequence[Move]) -> Move | None:
    if (same := find(legal, wanted.text)) and same.cards == wanted.cards:
        return same
    cards = set(wanted.cards)
    return next(
        (m for m in legal if cards and m.kind == wanted.kind and set(m.cards) == cards), None
    )
