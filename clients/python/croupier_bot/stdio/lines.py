"""The lines that a stdio bot reads and writes."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import find_answer

_INDEX = re.compile(r'"?(-?[0-9]{1,9})"?')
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
    """Return the turn in protobuf's JSON form with its defaults written out, much faster than that
    library does.
    """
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
            **({"history": _events(turn.history)} if turn.history else {}),
            **({"refusal": turn.refusal} if turn.refusal else {}),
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


def read_answer(line: str, turn: pb.Turn) -> pb.Answer:
    """Return the answer that a line gives. Otherwise `ValueError` says what is wrong."""
    if not line:
        raise ValueError("it printed an empty line in place of a move's index or text")
    choice, note = _choice_and_note(line)
    number = _INDEX.fullmatch(choice)
    if found := find_answer(int(number[1]) if number else choice, turn.moves):
        return pb.Answer(turn=turn.id, move=found[0], amount=found[1], note=note)
    if number:
        raise ValueError(f"it answered {number[1]}, but the moves are 0 to {len(turn.moves) - 1}")
    raise ValueError(
        f"it printed {line[:80]!r} to stdout, which is not a legal move's index or text. "
        "stdout is for answers only: print debug text to stderr"
    )


def _choice_and_note(line: str) -> tuple[str, str]:
    """Take a line such as `{"move": "call", "note": "It is cheap."}` apart."""
    if line.startswith("{"):
        with suppress(ValueError, KeyError, RecursionError):
            given = json.loads(line)
            note = str(given.get("note", "")).encode(errors="replace").decode()
            return str(given["move"]), note
    return line, ""
