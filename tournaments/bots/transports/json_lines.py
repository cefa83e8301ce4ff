"""The lines that a stdio bot reads and writes."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.message_factory import GetMessages

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import find_answer, find_mix
from referee.memo import Memo

_INDEX = re.compile(r'"?(-?[0-9]{1,9})"?')
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def _parts_class() -> Any:
    """Return a message class that reads a turn's events, piles, counters and moves as bytes."""
    file = FileDescriptorProto(name="parts.proto")
    fields = file.message_type.add(name="Parts").field
    for field in pb.Turn.DESCRIPTOR.fields:
        if field.message_type:
            fields.add(
                name=field.name, number=field.number, label="LABEL_REPEATED", type="TYPE_BYTES"
            )
    return GetMessages([file])["Parts"]


_Parts = _parts_class()
_quoted = Memo[str, str](_encode).__getitem__


def _cards(cards: Sequence[str]) -> str:
    return f'"cards":[{",".join(map(_quoted, cards[:]))}]'


def _event(data: bytes) -> str:
    event = pb.Event.FromString(data)
    return (
        f'{{"kind":{_quoted(event.kind)},"seat":{event.seat},"target":{event.target},'
        f'"size":{event.size},{_cards(event.cards)},"value":{event.value}}}'
    )


def _pile(data: bytes) -> str:
    pile = pb.Pile.FromString(data)
    return (
        f'{{"name":{_quoted(pile.name)},"owner":{pile.owner},"size":{pile.size},'
        f"{_cards(pile.cards)}}}"
    )


def _counter(data: bytes) -> str:
    counter = pb.Counter.FromString(data)
    return f'{{"name":{_quoted(counter.name)},"owner":{counter.owner},"value":{counter.value}}}'


def _move(data: bytes) -> str:
    move = pb.Move.FromString(data)
    fields = f'"text":{_encode(move.text)},{_cards(move.cards)},"kind":{_quoted(move.kind)}'
    if move.HasField("range"):
        fields += f',"range":{{"least":{move.range.least},"most":{move.range.most}}}'
    return f"{{{fields}}}"


def _list_writer(write_one: Callable[[bytes], str]) -> Callable[[Iterable[bytes]], str]:
    """Most parts of a turn come again and again, so the JSON of each is kept."""
    json_of = Memo(write_one).__getitem__
    return lambda parts: f"[{','.join(map(json_of, parts))}]"


_events, _piles, _counters, _moves = map(_list_writer, (_event, _pile, _counter, _move))


def turn_line(turn: pb.Turn) -> str:
    """Return the turn in protobuf's JSON form with its defaults written out, much faster than that
    library does. Its lists are sliced, since that is quicker than to iterate over them.
    """
    parts = _Parts.FromString(turn.SerializeToString())
    line = (
        f'{{"id":{turn.id},"table":{_quoted(turn.table)},"seat":{turn.seat},"number":{turn.number},'
        f'"events":{_events(parts.events[:])},"piles":{_piles(parts.piles[:])},'
        f'"counters":{_counters(parts.counters[:])},"moves":{_moves(parts.moves[:])},'
        f'"seed":{turn.seed},"game":{_quoted(turn.game)},"seats":{turn.seats},'
        f'"sides":[{",".join(map(str, turn.sides[:]))}],"text":{_encode(turn.text)}'
    )
    if turn.HasField("time_left"):
        line += f',"timeLeft":{_encode(turn.time_left)}'
    if parts.history:
        line += f',"history":{_events(parts.history)}'
    if turn.refusal:
        line += f',"refusal":{_encode(turn.refusal)}'
    return line + "}"


def end_line(end: pb.GameEnd) -> str:
    events = _events(event.SerializeToString() for event in end.events)
    return (
        f'{{"end":{{"places":{_encode(end.places[:])},"table":{_quoted(end.table)},'
        f'"seat":{end.seat},"number":{end.number},"events":{events},'
        f'"last":{_encode(end.last)},"scores":{_encode(end.scores[:])}}}}}'
    )


def welcome_line(welcome: pb.Welcome) -> str:
    fields = {
        "game": welcome.game,
        "seats": welcome.seats,
        "games": welcome.games,
        "rules": dict(sorted(welcome.rules.items())),
        "moveTime": welcome.move_time,
        "margin": welcome.margin,
        "startTime": welcome.start_time,
        "unit": welcome.unit,
        "timeBank": welcome.time_bank,
        "wantsMix": welcome.wants_mix,
        **({"deck": {"cards": welcome.deck.cards[:]}} if welcome.HasField("deck") else {}),
    }
    return _encode({"welcome": fields})


def read_answer(line: str, turn: pb.Turn) -> pb.Answer:
    """Return the answer that a line gives. Otherwise `ValueError` says what is wrong."""
    if not line:
        raise ValueError("it printed an empty line in place of a move's index or text")
    choice, note = _choice_and_note(line)
    if isinstance(choice, dict):
        mix = find_mix({_as_choice(key): value for key, value in choice.items()}, turn.moves)
        return pb.Answer(turn=turn.id, mix=mix, note=note)
    if found := find_answer(meant := _as_choice(choice), turn.moves):
        return pb.Answer(turn=turn.id, move=found[0], amount=found[1], note=note)
    if isinstance(meant, int):
        raise ValueError(f"it answered {meant}, but the moves are 0 to {len(turn.moves) - 1}")
    raise ValueError(
        f"it printed {line[:80]!r} to stdout, which is not a legal move's index or text. "
        "stdout is for answers only: print debug text to stderr"
    )


def _as_choice(text: str) -> int | str:
    return int(number[1]) if (number := _INDEX.fullmatch(text)) else text


def _choice_and_note(line: str) -> tuple[str | dict[str, Any], str]:
    """Take a line such as `{"move": "call", "note": "It is cheap."}` apart. It may have a `mix`."""
    if line.startswith("{"):
        with suppress(ValueError, KeyError, RecursionError):
            given = json.loads(line)
            note = str(given.get("note", "")).encode(errors="replace").decode()
            return given["mix"] if isinstance(given.get("mix"), dict) else str(given["move"]), note
    return line, ""
