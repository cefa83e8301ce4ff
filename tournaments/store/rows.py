"""A game's record as a row of the `games` table."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from referee.engine.records import Fault, Record


class Row(NamedTuple):
    """Its fields are the table's columns. `bots` holds names until `numbered`."""

    id: int
    block: int
    deal: str
    bots: tuple[str, ...] | str
    places: str
    faulted: str
    turns: str
    thinking: str
    faults: str | None
    hands: str
    moves: bytes
    checksum: str
    scores: str | None
    chance: str | None
    ends_match: bool
    luck: str | None
    mended: str | None
    retried: str | None
    notes: bytes | None
    mixes: bytes | None

    def numbered(self, ids: Mapping[str, int]) -> "Row":
        return self._replace(bots=_spaced([ids[name] for name in self.bots]))


COLUMNS = ", ".join(Row._fields)
RESULT_COLUMNS = ("bots", "places", "faulted", "turns", "thinking")
"""Those that ratings are read from, each with a number for each seat."""
_CARDS_STORED = str.maketrans(" \n", "\t ")
"""Spaces go between the cards, so a space within a card's name is stored as a tab."""


def ids_for_a_match(games: int) -> int:
    return 1000 if games < 1000 else 100_000


def _spaced(numbers: Iterable[float]) -> str:
    return " ".join(map(str, numbers))


def _results(record: Record) -> tuple[str, str, str, str]:
    seats = range(len(record.bots))
    turns = [record.movers.count(seat) for seat in seats]
    faulted = [0] * len(seats)
    for fault in record.faults:
        faulted[fault.seat] = 1
        for seat in (seat for seat in seats if record.bots[seat] == record.bots[fault.seat]):
            turns[seat] = record.movers[: fault.move].count(seat)
    thinking = [max(round(record.thinking[seat] * 1e6), 0) for seat in seats]
    return _spaced(record.places), _spaced(faulted), _spaced(turns), _spaced(thinking)


def _optional(numbers: Sequence[float] | None) -> str | None:
    return _spaced(numbers) if numbers else None


def to_row(record: Record, per_match: int) -> Row:
    faults = [[fault.seat, fault.kind, fault.move, fault.detail] for fault in record.faults]
    moves = "\n".join([_spaced(record.movers), *record.moves])
    return Row(
        record.match * per_match + record.number,
        record.block,
        record.deal,
        record.bots,
        *_results(record),
        json.dumps(faults) if faults else None,
        "/".join(map("\n".join, record.hands)).translate(_CARDS_STORED),
        zlib.compress(moves.encode(), 1, 10),  # A small window is much quicker to set up.
        record.checksum(),
        _optional(record.scores),
        json.dumps(record.chance, separators=(",", ":")) if record.chance else None,
        record.ends_match,
        _optional(record.luck),
        _optional(record.mended),
        _optional(record.retried),
        zlib.compress(json.dumps(record.notes).encode()) if record.notes else None,
        zlib.compress(json.dumps(record.mixes).encode(), 1, 10) if record.mixes else None,
    )


def to_faults(stored: str | None) -> tuple[Fault, ...]:
    faults = tuple(Fault(*fault) for fault in json.loads(stored)) if stored else ()
    if any(tuple(map(type, vars(fault).values())) != (int, str, int, str) for fault in faults):
        raise TypeError("a fault is not a seat, a kind, a move and a detail")
    return faults


def _cards(stored: str) -> tuple[str, ...]:
    if "\t" not in stored:
        return tuple(stored.split())
    return tuple(card.replace("\t", " ") for card in stored.split(" "))


def _number(text: str) -> float:
    return int(text) if text.removeprefix("-").isdigit() else float(text)


def to_record(row: sqlite3.Row, names: Mapping[int, str], per_match: int) -> Record:
    movers, *moves = zlib.decompress(row["moves"]).decode().split("\n")
    notes = json.loads(zlib.decompress(row["notes"])) if row["notes"] else {}
    mixes = json.loads(zlib.decompress(row["mixes"])) if row["mixes"] else {}
    record = Record(
        row["id"] // per_match,
        row["id"] % per_match,
        row["block"],
        row["deal"],
        tuple([names[int(bot)] for bot in row["bots"].split()]),
        tuple(map(_cards, row["hands"].split("/"))),
        list(map(int, movers.split())),
        moves,
        tuple(map(int, row["places"].split())),
        to_faults(row["faults"]),
        [int(microseconds) / 1e6 for microseconds in row["thinking"].split()],
        row["checksum"],
        row["scores"] and tuple(map(_number, row["scores"].split())),
        tuple(map(str, json.loads(row["chance"]))) if row["chance"] else (),
        bool(row["ends_match"]),
        row["luck"] and tuple(map(float, row["luck"].split())),
        tuple(map(int, row["mended"].split())) if row["mended"] else (),
        tuple(map(int, row["retried"].split())) if row["retried"] else (),
        {int(move): str(note) for move, note in notes.items()},
        {int(move): {text: float(p) for text, p in mix.items()} for move, mix in mixes.items()},
    )
    if len(record.movers) != len(moves):
        raise ValueError("its moves and their seats do not pair up")
    if (notes or mixes) and not {*record.notes, *record.mixes} <= set(range(len(moves))):
        raise ValueError("it has a note or a mix for a move that is not there")
    return record


def check_results(row: sqlite3.Row, record: Record, ids: Mapping[str, int]) -> None:
    """Raise `ValueError` unless a row's results agree with its record.

    Ratings read these columns and not the moves, so they must be just what the moves give.
    """
    more = _optional(record.scores), _optional(record.luck)
    expected = (_spaced([ids[name] for name in record.bots]), *_results(record), *more)
    for column, value in zip((*RESULT_COLUMNS, "scores", "luck"), expected, strict=True):
        if row[column] != value:
            raise ValueError(f"its `{column}` is {row[column]!s:.60}, but its record gives {value}")
