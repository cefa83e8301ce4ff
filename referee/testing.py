"""The checks that every game must pass. A plug-in's own pytest suite inherits them:

class TestHearts(GameChecks):
    game = Hearts()
    knowledge = Knowledge(public=("play",), private=("pass",))
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

from referee import wire
from referee.cards import DECK, Card, Hands
from referee.deals import shuffled
from referee.errors import GameError
from referee.game import NOBODY, Event, Game, Move, Rules
from referee.match import dealt
from referee.records import Fixture
from referee.table import Table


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

    def cards(self, seat: int, hands: Hands, events: Sequence[Event]) -> set[Card]:
        known = set(hands[seat]) if self.own_hand and seat != NOBODY else set()
        for event in events:
            party = seat != NOBODY and seat in (event.seat, event.target)
            if event.kind in self.public or (party and event.kind in self.private):
                known.update(event.cards)
        return known


@dataclass(frozen=True)
class _Played:
    hands: Hands
    moves: Sequence[tuple[int, Move]]


@dataclass(frozen=True)
class _Moment:
    """A position, as one viewer meets it."""

    known: object
    """What the rules let the viewer learn since the moment before."""
    to_move: int
    may_tell: bool
    """Whether the rules let hidden cards decide whose turn it is."""
    heard: Sequence[bytes]


@contextmanager
def _as_failure() -> Iterator[None]:
    """What would stop a run fails a check."""
    try:
        yield
    except GameError as error:
        raise AssertionError(str(error)) from None


class GameChecks:
    game: Game
    knowledge = Knowledge()
    matches = 6
    """How many to play, for each number of seats and each preset."""

    def choose(self, moves: Sequence[Move], rng: random.Random) -> Move:
        """Override this to steer play into corners that chance seldom reaches."""
        return rng.choice(moves)

    def deal(self, seats: int, rng: random.Random) -> Hands:
        return dealt(self.game, shuffled(rng.randbytes(8), "checks"), seats)

    def _table(self, rules: Rules, hands: Hands) -> Table:
        seats = ("",) * (len(hands) - self.game.stocks)
        return Table(self.game, rules, Fixture.friendly(seats, b"checks", hands))

    def _matches(self) -> Iterator[tuple[Rules, list[_Played], random.Random]]:
        game = self.game
        for seats, preset, index in product(game.seats, game.presets or [""], range(self.matches)):
            rng, rules = random.Random(f"{seats}/{preset}/{index}"), game.rules(preset)
            with _as_failure():
                table, played = self._table(rules, self.deal(seats, rng)), []
                for number in range(min(game.games, 3)):
                    if number:
                        table.deal(self.deal(seats, rng))
                    moves: list[tuple[int, Move]] = []
                    while table.to_move != NOBODY:
                        table.turn(1)
                        moves.append((table.to_move, self.choose(table.legal, rng)))
                        table.play(moves[-1][1])
                    played.append(_Played(table.hands, moves))
            yield rules, played, rng

    def _positions(self, rules: Rules, played: Sequence[_Played]) -> Iterator[Table]:
        """The table before each move, and at each game's end."""
        table = self._table(rules, played[0].hands)
        for number, game in enumerate(played):
            if number:
                table.end_game()
                table.deal(game.hands)
            for _, move in game.moves:
                yield table
                table.play(move)
            yield table

    @_as_failure()
    def test_the_referee_can_finish_any_game(self) -> None:
        """For seats that have forfeited it plays the first move. That must end within the cap."""
        for rules, played, rng in self._matches():
            for start in (0, rng.randint(0, len(played[-1].moves))):
                cut = _Played(played[-1].hands, played[-1].moves[:start])
                *_, table = self._positions(rules, [*played[:-1], cut])
                while table.to_move != NOBODY:
                    table.stand_in()
                table.end_game()

    @_as_failure()
    def test_random_play_ends_with_places_for_all(self) -> None:
        for rules, played, _ in self._matches():
            for table in self._positions(rules, played):
                if table.state.to_move == NOBODY:
                    places = list(table.state.places())
                    assert len(places) == table.seats, "each seat needs a place"
                    ranked = [1 + sum(other < place for other in places) for place in places]
                    assert places == ranked, f"{places} are not places: 1 + the seats ahead"

    def test_move_texts_are_unique_single_lines(self) -> None:
        for rules, played, _ in self._matches():
            for table in self._positions(rules, played):
                if table.state.to_move != NOBODY:
                    texts = [move.text for move in table.state.moves()]
                    assert len(set(texts)) == len(texts), f"two moves share a text: {texts}"
                    plain = all(t.isprintable() and t.strip() and not t.isdigit() for t in texts)
                    assert plain, f"a move's text must be one line, and not a number: {texts}"

    def test_cards_are_conserved(self) -> None:
        for rules, played, _ in self._matches():
            for table in self._positions(rules, played):
                for seat in (NOBODY, max(table.state.to_move, 0)):
                    piles = table.state.view(seat).piles
                    shown = [card for pile in piles for card in pile.cards]
                    counted = sum(pile.size for pile in piles)
                    assert counted == len(DECK), f"the piles hold {counted} cards: {piles}"
                    assert len(set(shown) & set(DECK)) == len(shown), f"a card is doubled: {piles}"
                    assert all(len(pile.cards) <= pile.size for pile in piles), piles

    def test_replays_repeat(self) -> None:
        for rules, played, _ in self._matches():
            first, second = (list(self._moments(rules, played, 0)) for _ in range(2))
            whole = len(first) == sum(len(game.moves) + 1 for game in played)
            assert whole, "the same deals and moves did not give the same game"
            assert first == second, "the same deals and moves gave a seat different bytes"

    def test_hidden_cards_stay_hidden(self) -> None:
        """Exchange cards that a viewer may not know, and it must be sent the very same bytes.

        Whose turn it is tells the table something too, so that must not change either.
        """
        compared = 0
        for rules, played, rng in self._matches():
            for viewer in (NOBODY, rng.randrange(len(played[0].hands) - self.game.stocks)):
                for _ in range(4):
                    *earlier, last = played[: rng.randint(1, len(played))]
                    length = int(rng.random() ** 3 * (len(last.moves) + 1))  # Mostly early.
                    cut = _Played(last.hands, last.moves[: rng.choice([length] * 3 + [None])])
                    compared += self._compare_exchanges(rules, earlier, cut, viewer, rng)
        assert compared, "no hidden cards could be exchanged, so nothing was checked"

    def _compare_exchanges(
        self, rules: Rules, earlier: list[_Played], last: _Played, viewer: int, rng: random.Random
    ) -> int:
        *_, table = self._positions(rules, [*earlier, last])
        hidden = sorted(set(DECK) - self.knowledge.cards(viewer, last.hands, table.events))
        if len(hidden) < 2:
            return 0
        # Try all of the hidden cards at once, and then pairs: first those that changed hands.
        moved = [c for e in table.events[table.seats :] for c in e.cards if c in hidden]
        pairs = [(card, rng.choice(hidden)) for card in [*moved[:4], *rng.sample(hidden, 2)]]
        exchanges = [dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))]
        exchanges += [{one: other, other: one} for one, other in pairs if one != other]
        expected, compared = list(self._moments(rules, [*earlier, last], viewer)), 0
        before = sum(len(game.moves) + 1 for game in earlier)
        who = "a spectator" if viewer == NOBODY else f"seat {viewer}"
        for exchange in exchanges:
            found = list(self._moments(rules, [*earlier, _exchanged(last, exchange)], viewer))
            failure = f"{who} can tell that hidden cards were exchanged"
            for one, other in zip(expected[before:], found[before:], strict=False):
                excused = one.to_move != other.to_move and one.may_tell and other.may_tell
                if one.known != other.known or excused:
                    break
                assert one.to_move == other.to_move, (
                    f"{failure}, since seat {other.to_move} is then to move, and not seat "
                    f"{one.to_move}. Ask every seat, even one with a single move: {exchange}"
                )
                assert one.heard == other.heard, f"{failure}: {exchange}"
                compared += 1
        return compared

    def _moments(self, rules: Rules, played: Sequence[_Played], viewer: int) -> Iterator[_Moment]:
        """Before each move, and at each game's end. They stop at a move that is not legal."""
        table = self._table(rules, played[0].hands)
        for number, game in enumerate(played):
            if number:
                table.deal(game.hands)
            told = 0
            for step in (*game.moves, None):
                news, told, seat = table.events[told:], len(table.events), table.to_move
                heard = [wire.turn(1, 0, b"", viewer, news, table.view(viewer), ())]
                places = table.end_game().places if seat == NOBODY else None
                if viewer != NOBODY and seat in (viewer, NOBODY):
                    heard += [*table.ends(viewer), *([table.turn(1)] if seat == viewer else [])]
                known = self.knowledge.cards(viewer, table.hands, news), places
                yield _Moment(known, seat, self._may_tell(table, news), heard)
                if step:
                    if step[0] != seat or not (move := _like(step[1], table.legal_moves())):
                        return
                    table.play(move)

    def _may_tell(self, table: Table, news: Sequence[Event]) -> bool:
        """The deal can decide who begins, and a seat can be called on for a card that it holds."""
        if not table.moves or any(event.kind in self.knowledge.telling for event in news):
            return True
        if table.to_move == NOBODY:
            return False
        return bool(set.intersection(*(set(move.cards) for move in table.legal_moves())))


def _exchanged(played: _Played, exchange: dict[Card, Card]) -> _Played:
    def swap(cards: Sequence[Card]) -> tuple[Card, ...]:
        return tuple(exchange.get(card, card) for card in cards)

    moves = [(seat, move._replace(cards=swap(move.cards))) for seat, move in played.moves]
    return _Played(tuple(map(swap, played.hands)), moves)


def _like(wanted: Move, legal: Sequence[Move]) -> Move | None:
    if wanted in legal:
        return wanted
    cards = set(wanted.cards)
    return next(
        (m for m in legal if cards and m.kind == wanted.kind and set(m.cards) == cards), None
    )
