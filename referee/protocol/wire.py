"""Encodes what bots are sent.

Protobuf messages merge when their bytes are joined. So each move and event is encoded
once, as a field of `Turn`, and a turn is a join of cached pieces.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeAlias

from croupier.v1 import referee_pb2 as pb
from referee.cards import DECK, Cards
from referee.errors import Misdeal
from referee.game import (
    MAX_AMOUNT,
    NOBODY,
    Event,
    Move,
    RangedMove,
    View,
    check_cards,
)
from referee.memo import Memo
from referee.options import rule_text
from referee.ruleset import Ruleset

MAX_TURN = 4 * 1024 * 1024
MARK = b"\x1e\x1f"
_MARKED = pb.Batch(mark=MARK.decode()).SerializeToString()

Outcome: TypeAlias = tuple[int, Sequence[int], Sequence[float] | None]
"""A game's number, places and scores."""
EncodedEvent: TypeAlias = tuple[bytes, ...]
"""An event as each seat hears it, and last as a spectator does."""


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


_LENGTH = Memo(_varint)


def _tag(field: int) -> bytes:
    """Return the first byte of a field that holds a message."""
    return bytes([field << 3 | 2])


_TABLE_TAG = _tag(pb.Turn.TABLE_FIELD_NUMBER)
_PILES_TAG = _tag(pb.Turn.PILES_FIELD_NUMBER)
_COUNTERS_TAG = _tag(pb.Turn.COUNTERS_FIELD_NUMBER)
_MOVES_TAG = _tag(pb.Turn.MOVES_FIELD_NUMBER)
_RANGE_TAG = _tag(pb.Move.RANGE_FIELD_NUMBER)
_TURNS_TAG = _tag(pb.Batch.TURNS_FIELD_NUMBER)
_ENDS_TAG = _tag(pb.Batch.ENDS_FIELD_NUMBER)
_BATCH_TAG = _tag(pb.PlayResponse.BATCH_FIELD_NUMBER)

_EVENTS_TAG = _tag(pb.Turn.EVENTS_FIELD_NUMBER)
_HISTORY_TAG = _tag(pb.Turn.HISTORY_FIELD_NUMBER)

_COUNTER_VALUE_TAG = pb.Counter.VALUE_FIELD_NUMBER << 3
_EVENT_VALUE_TAG = pb.Event.VALUE_FIELD_NUMBER << 3
_LEAST_TAG, _MOST_TAG = pb.Range.LEAST_FIELD_NUMBER << 3, pb.Range.MOST_FIELD_NUMBER << 3

_USUAL_CARDS = frozenset(DECK)
_BEFORE_A_CARD = _tag(pb.Pile.CARDS_FIELD_NUMBER).decode() + "\x02"
"""The usual cards all have two bytes, so a pile of them is one join."""

# Each is a one-byte tag and four bytes.
_ID_AND_SEED = struct.Struct("<BIBI").pack
_ID_TAG, _SEED_TAG = (n << 3 | 5 for n in (pb.Turn.ID_FIELD_NUMBER, pb.Turn.SEED_FIELD_NUMBER))


def _pile_head(key: tuple[str, int, int, int]) -> bytes:
    """Return all that comes before the cards."""
    name, owner, size, card_bytes = key
    body = pb.Pile(name=name, owner=owner, size=size).SerializeToString()
    return _PILES_TAG + _LENGTH[len(body) + card_bytes] + body


def _pile_card(card: str) -> bytes:
    check_cards([card])
    return pb.Pile(cards=[card]).SerializeToString()


def _event_card(card: str) -> bytes:
    return pb.Event(cards=[card]).SerializeToString()


def _event_head(key: tuple[str, int, int, int]) -> bytes:
    kind, seat, target, size = key
    return pb.Event(kind=kind, seat=seat, target=target, size=size).SerializeToString()


def _counter_head(key: tuple[str, int, int]) -> bytes:
    """Return all that comes before the value."""
    name, owner, value_bytes = key
    body = pb.Counter(name=name, owner=owner).SerializeToString()
    return _COUNTERS_TAG + _LENGTH[len(body) + value_bytes] + body


def _int32(tag: int, number: int) -> bytes:
    """Encode a field. Amounts of chips are too many to keep, and protobuf is slow to make one."""
    if not 0 <= number < 1 << 21:
        return bytes([tag]) + pb.Counter(value=number).SerializeToString()[1:]
    if number < 1 << 7:
        return bytes((tag, number)) if number else b""
    if number < 1 << 14:
        return bytes((tag, number & 127 | 128, number >> 7))
    return bytes((tag, number & 127 | 128, number >> 7 & 127 | 128, number >> 14))


def _move_head(key: tuple[str, Cards, str]) -> bytes:
    """Return all but its range."""
    text, cards, kind = key
    check_cards(cards)
    if not text or "\n" in text:
        raise Misdeal(f"a move's text is {text!r:.60}, which is not one line")
    return pb.Move(text=text, cards=cards, kind=kind).SerializeToString()


def _move(move: Move) -> bytes:
    if isinstance(move, RangedMove):
        least, most = move.bounds
        if not 0 <= least <= most <= MAX_AMOUNT:
            raise Misdeal(f"{move!r} needs a range within 0 to {MAX_AMOUNT:,}")
        amounts = _int32(_LEAST_TAG, least) + _int32(_MOST_TAG, most)
        body = _RANGED_MOVE_HEAD[move[:3]] + _RANGE_TAG + _LENGTH[len(amounts)] + amounts
    else:
        body = _move_head(move[:3])
    return _MOVES_TAG + _LENGTH[len(body)] + body


def _event(event: Event, cards: Cards) -> bytes:
    body = _EVENT_HEAD[event.kind, event.seat, event.target, len(event.cards)]
    if cards:
        body += b"".join(map(_encode_event_card, cards))
    if event.value:
        body += _int32(_EVENT_VALUE_TAG, event.value)
    return _EVENTS_TAG + _LENGTH[len(body)] + body


@cache
def event_encoder(seats: int) -> Callable[[Event], EncodedEvent]:
    """The one place where an event's hidden cards are left out."""
    hearers = (*range(seats), NOBODY)

    def tell(event: Event) -> EncodedEvent:
        check_cards(event.cards)
        shown = _event(event, event.cards)
        if event.public or not event.cards:
            return (shown,) * len(hearers)
        hidden = _event(event, ())
        return tuple([shown if event.cards_for(seat) else hidden for seat in hearers])

    return Memo(tell, 5_000).__getitem__


def _heading(key: tuple[int, int, str, int, tuple[int, ...]]) -> bytes:
    seat, number, game, seats, sides = key
    return pb.Turn(
        seat=seat, number=number, game=game, seats=seats, sides=sides
    ).SerializeToString()


_HEADING = Memo(_heading)
_PILE_HEAD = Memo(_pile_head)
_encode_pile_card = Memo(_pile_card).__getitem__
_encode_event_card = Memo(_event_card).__getitem__
_EVENT_HEAD = Memo(_event_head)
_encode_move = Memo(_move, 30_000).__getitem__
_COUNTER_HEAD = Memo(_counter_head)
_RANGED_MOVE_HEAD = Memo(_move_head)


def heading(table: str, seat: int, number: int, ruleset: Ruleset) -> bytes:
    """Return the fields that all of a seat's turns in one game share."""
    rest = _HEADING[seat, number, ruleset.game.name, ruleset.seats, tuple(ruleset.features.sides)]
    return _TABLE_TAG + _LENGTH[len(name := table.encode())] + name + rest


def text(words: str) -> bytes:
    """Encode a turn's `text`, to be joined to its other fields."""
    return pb.Turn(text=words).SerializeToString()


def refusal(reason: str) -> bytes:
    """Encode a turn's `refusal`, to be joined to its other fields."""
    return pb.Turn(refusal=reason).SerializeToString()


def time_left(seconds: float) -> bytes:
    """Encode a turn's `time_left`, to be joined to its other fields."""
    return pb.Turn(time_left=max(seconds, 0)).SerializeToString()


def history(events: Iterable[bytes]) -> bytes:
    """Turn encoded events into a turn's `history`, to be joined to its other fields."""
    return b"".join([_HISTORY_TAG + event[1:] for event in events])


def turn(
    turn_id: int,
    seed: int,
    shared: bytes,
    events: Iterable[bytes],
    view: View,
    moves: Iterable[Move],
) -> bytes:
    """Return one turn, as a field of `Batch`."""
    parts = [_ID_AND_SEED(_ID_TAG, turn_id, _SEED_TAG, seed), shared, *events]
    for name, owner, size, cards in view.piles:
        if cards:
            if _USUAL_CARDS.issuperset(cards):
                shown = (_BEFORE_A_CARD + _BEFORE_A_CARD.join(cards)).encode()
            else:
                shown = b"".join(map(_encode_pile_card, cards))
            parts += _PILE_HEAD[name, owner, size, len(shown)], shown
        else:
            parts.append(_PILE_HEAD[name, owner, size, 0])
    for name, owner, value in view.counters:
        encoded = _int32(_COUNTER_VALUE_TAG, value)
        parts += _COUNTER_HEAD[name, owner, len(encoded)], encoded
    parts += map(_encode_move, moves)
    body = b"".join(parts)
    if len(body) > MAX_TURN:
        raise Misdeal(f"a turn takes {len(body):,} bytes; the limit is {MAX_TURN:,}")
    return _TURNS_TAG + _LENGTH[len(body)] + body


def game_end(table: str, seat: int, events: Iterable[bytes], game: Outcome, last: bool) -> bytes:
    """Return one game's end, as a field of `Batch`. It shares `Turn`'s field number for events."""
    number, places, scores = game
    end = pb.GameEnd(table=table, seat=seat, number=number, places=places, scores=scores, last=last)
    body = b"".join([end.SerializeToString(), *events])
    return _ENDS_TAG + _LENGTH[len(body)] + body


def batch(parts: Sequence[bytes], marked: bool = False) -> bytes:
    """Return a whole `PlayResponse`, from turns and ends."""
    mark = _MARKED * marked
    return b"".join([_BATCH_TAG, _varint(sum(map(len, parts), len(mark))), *parts, mark])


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
