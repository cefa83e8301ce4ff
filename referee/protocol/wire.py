"""Encodes what bots are sent.

Protobuf messages merge when their bytes are joined. So each move, event, pile and counter is
encoded once, as a `Turn` that holds nothing else, and a turn is a join of such pieces. Building
every turn afresh made a whole run over a quarter slower.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from google.protobuf import any_pb2

from croupier.v1 import referee_pb2 as pb
from referee.cards import DECK, Cards
from referee.errors import Misdeal
from referee.game import MAX_AMOUNT, NOBODY, Counter, Event, Move, RangedMove, View, check_cards
from referee.memo import Memo
from referee.options import rule_text
from referee.ruleset import Ruleset

MAX_TURN = 4 * 1024 * 1024
MARK = b"\x1e\x1f"

Outcome: TypeAlias = tuple[int, Sequence[int], Sequence[float] | None]
"""A game's number, places and scores."""
EncodedEvent: TypeAlias = tuple[bytes, ...]
"""An event as each seat hears it, and last as a spectator does."""


def _move(move: Move) -> bytes:
    check_cards(move.cards)
    if not move.text or "\n" in move.text:
        raise Misdeal(f"a move's text is {move.text!r:.60}, which is not one line")
    piece = pb.Turn()
    added = piece.moves.add(text=move.text, cards=move.cards, kind=move.kind)
    if isinstance(move, RangedMove):
        least, most = move.bounds
        if not 0 <= least <= most <= MAX_AMOUNT:
            raise Misdeal(f"{move!r} needs a range within 0 to {MAX_AMOUNT:,}")
        added.range.least, added.range.most = least, most
    return piece.SerializeToString()


def _event(key: tuple[Event, int]) -> EncodedEvent:
    """This is the one place where an event's hidden cards are left out."""
    event, seats = key
    check_cards(event.cards)
    piece = pb.Turn()
    added = piece.events.add(
        kind=event.kind,
        seat=event.seat,
        target=event.target,
        size=len(event.cards),
        value=event.value,
    )
    hidden = piece.SerializeToString()
    added.cards.extend(event.cards)
    shown = piece.SerializeToString()
    return tuple([shown if event.cards_for(seat) else hidden for seat in (*range(seats), NOBODY)])


def _pile(pile: tuple[str, int, int, Cards]) -> bytes:
    name, owner, size, cards = pile
    check_cards(cards)
    piece = pb.Turn()
    piece.piles.add(name=name, owner=owner, size=size, cards=cards)
    return piece.SerializeToString()


def _counter(counter: Counter) -> bytes:
    name, owner, value = counter
    piece = pb.Turn()
    piece.counters.add(name=name, owner=owner, value=value)
    return piece.SerializeToString()


_MOVES = Memo(_move, 30_000)
_PILES = Memo(_pile, 10_000)
_COUNTERS = Memo(_counter, 10_000)
_EVENTS = Memo(_event, 10_000)


def events(told: Iterable[Event], seats: int) -> list[EncodedEvent]:
    return [_EVENTS[event, seats] for event in told]


def heading(table: str, seat: int, number: int, ruleset: Ruleset) -> bytes:
    """Return the fields that all of a seat's turns in one game share."""
    game, seats, sides = ruleset.game.name, ruleset.seats, ruleset.features.sides
    piece = pb.Turn(table=table, seat=seat, number=number, game=game, seats=seats, sides=sides)
    return piece.SerializeToString()


def text(words: str) -> bytes:
    """Encode a turn's `text`, to be joined to its other fields."""
    return pb.Turn(text=words).SerializeToString()


def refusal(reason: str) -> bytes:
    """Encode a turn's `refusal`, to be joined to its other fields."""
    return pb.Turn(refusal=reason).SerializeToString()


def time_left(seconds: float) -> bytes:
    """Encode a turn's `time_left`, to be joined to its other fields."""
    return pb.Turn(time_left=max(seconds, 0)).SerializeToString()


def history(heard: Iterable[bytes]) -> bytes:
    """Turn encoded events into a turn's `history`, to be joined to its other fields."""
    return pb.Turn(history=pb.Turn.FromString(b"".join(heard)).events).SerializeToString()


def turn(
    turn_id: int,
    seed: int,
    shared: bytes,
    heard: Iterable[bytes],
    view: View,
    moves: Iterable[Move],
) -> bytes:
    """Return one turn, as a `Batch` that holds nothing else."""
    fields = [pb.Turn(id=turn_id, seed=seed).SerializeToString(), shared, *heard]
    fields += map(_MOVES.__getitem__, moves)
    fields += [_PILES[name, owner, size, tuple(cards)] for name, owner, size, cards in view.piles]
    fields += map(_COUNTERS.__getitem__, view.counters)
    # An `Any` has its bytes in the field where a `Batch` has its turns, and does not parse them.
    if len(encoded := any_pb2.Any(value=b"".join(fields)).SerializeToString()) > MAX_TURN:
        raise Misdeal(f"a turn takes {len(encoded):,} bytes; the limit is {MAX_TURN:,}")
    return encoded


def game_end(table: str, seat: int, heard: Iterable[bytes], game: Outcome, last: bool) -> bytes:
    """Return one game's end, as a `Batch` that holds nothing else."""
    number, places, scores = game
    end = pb.GameEnd(table=table, seat=seat, number=number, places=places, scores=scores, last=last)
    end.events.extend(pb.Turn.FromString(b"".join(heard)).events)
    return pb.Batch(ends=[end]).SerializeToString()


def batch(parts: Sequence[bytes], marked: bool = False) -> bytes:
    """Return a whole `PlayResponse`, from turns and ends."""
    response = pb.PlayResponse(batch=pb.Batch(mark=MARK.decode() * marked))
    response.batch.MergeFromString(b"".join(parts))
    return response.SerializeToString()


def welcome(ruleset: Ruleset, games: int, times: Sequence[float]) -> bytes:
    """Return a whole `PlayResponse`.

    `times` are the move time, margin, start time and time bank.
    """
    features = ruleset.features
    message = pb.Welcome(
        game=ruleset.game.name,
        seats=ruleset.seats,
        games=games,
        rules={name: rule_text(value) for name, value in ruleset.rules.items()},
        move_time=times[0],
        margin=times[1],
        start_time=times[2],
        time_bank=times[3],
        wants_mix=ruleset.counts_draws,
        unit=features.scoring.unit if features.scoring else "",
        deck=None if features.deck == DECK else pb.Deck(cards=features.deck),
    )
    return pb.PlayResponse(welcome=message).SerializeToString(deterministic=True)
