"""The lines that a stdio bot reads and writes."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from croupier.v1 import referee_pb2 as pb

_SYMBOLS = str.maketrans("♠♣♦♥,", "scdh ", "\ufe0e\ufe0f")
_WITH_AMOUNT = re.compile(r"(.*?\S)\s+(-?[0-9]{1,10})(?:\.0*)?")
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def _events(events: Iterable[pb.Event]) -> list[dict[str, object]]:
    return [
        {
            "kind": event.kind,
            "seat": event.seat,
            "target": event.target,
            "size": event.size,
            "cards": event.cards[:],
            "value": event.value,
        }
        for event in events
    ]


def _move(move: pb.Move) -> dict[str, object]:
    fields: dict[str, object] = {"text": move.text, "cards": move.cards[:], "kind": move.kind}
    if move.HasField("range"):
        fields["range"] = {"least": move.range.least, "most": move.range.most}
    return fields


def turn_line(turn: pb.Turn) -> str:
    """Protobuf's JSON form with defaults written out, made much faster than its library does."""
    return _encode(
        {
            "id": turn.id,
            "table": turn.table,
            "seat": turn.seat,
            "number": turn.number,
            "events": _events(turn.events),
            "piles": [
                {"name": pile.name, "owner": pile.owner, "size": pile.size, "cards": pile.cards[:]}
                for pile in turn.piles
            ],
            "counters": [
                {"name": c.name, "owner": c.owner, "value": c.value} for c in turn.counters
            ],
            "moves": list(map(_move, turn.moves)),
            "seed": turn.seed,
            "game": turn.game,
            "seats": turn.seats,
            "sides": turn.sides[:],
            "text": turn.text,
            **({"timeLeft": turn.time_left} if turn.HasField("time_left") else {}),
        }
    )


def end_line(end: pb.GameEnd) -> str:
    fields = {
        "places": end.places[:],
        "table": end.table,
        "seat": end.seat,
        "number": end.number,
        "events": _events(end.events),
        "last": end.last,
        "scores": end.scores[:],
    }
    return _encode({"end": fields})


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
        **({"deck": {"cards": welcome.deck.cards[:]}} if welcome.HasField("deck") else {}),
    }
    return _encode({"welcome": fields})


def _words(text: str) -> list[str]:
    words = text.lower().translate(_SYMBOLS).split()
    return sorted("t" + word[2:] if word[:2] == "10" and len(word) == 3 else word for word in words)


def read_choice(line: str, turn: pb.Turn) -> tuple[int, int | None]:
    """As `read_answer`, and the amount that may follow a move that takes one."""
    if found := _WITH_AMOUNT.fullmatch(line.strip('"')):
        with suppress(ValueError):
            index = read_answer(found[1], turn)
            if turn.moves[index].HasField("range") and abs(int(found[2])) < 2**31:
                return index, int(found[2])
    return read_answer(line, turn), None


def read_answer(line: str, turn: pb.Turn) -> int:
    """The index of the move that a line names. Otherwise `ValueError` says what is wrong."""
    line = line.strip('"')
    digits = line.removeprefix("-")
    if digits.isascii() and digits.isdigit() and len(digits) < 10:
        if 0 <= int(line) < len(turn.moves):
            return int(line)
        raise ValueError(f"it answered {line}, but the moves are 0 to {len(turn.moves) - 1}")
    for index, move in enumerate(turn.moves):
        if move.text == line:
            return index
    words = _words(line)
    matches = [index for index, move in enumerate(turn.moves) if _words(move.text) == words]
    if len(matches) == 1:
        return matches[0]
    if not line:
        raise ValueError("it printed an empty line in place of a move's index or text")
    raise ValueError(
        f"it printed {line[:80]!r} to stdout, which is not a legal move's index or text. "
        "stdout is for answers only: print debug text to stderr"
    )
