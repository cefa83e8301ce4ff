"""Games and decisions as flat tables, in CSV or Parquet. They are written as they are read."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, BinaryIO, TypeAlias

from tournaments.model import text
from tournaments.model.errors import missing_extra
from tournaments.records.exporting import exported
from tournaments.store.reader import Store

FORMATS = ("csv", "parquet")
Columns: TypeAlias = Mapping[str, str]
"""The name of each column, and that of its type in Arrow."""

SEAT_COLUMNS: Columns = {
    "match": "int64",
    "number": "int64",
    "seat": "int64",
    "bot": "string",
    "place": "int64",
    "score": "double",
    "luck": "double",
    "fault": "string",
    "block": "int64",
    "stage": "int64",
    "moves": "int64",
    "hand": "string",
    "match_place": "int64",
    "round": "int64",
}
DECISION_COLUMNS: Columns = {
    "match": "int64",
    "number": "int64",
    "move": "int64",
    "seat": "int64",
    "bot": "string",
    "choice": "int64",
    "text": "string",
    "amount": "int64",
    "place": "int64",
    "score": "double",
    "forfeit": "bool",
    "note": "string",
    "turn": "string",
    "probability": "double",
}
_ROWS_AT_ONCE = 20_000


def seat_rows(store: Store) -> Iterator[dict[str, Any]]:
    """Yield a row for each seat of each game."""
    for game in exported(store):
        faults = {fault["seat"]: fault["kind"] for fault in game["faults"]}
        shared = {key: game[key] for key in ("match", "number", "block", "stage", "round")}
        for seat, bot in enumerate(game["bots"]):
            row = {"seat": seat, "bot": bot, "fault": faults.get(seat), "moves": len(game["moves"])}
            for column, key in (
                ("place", "places"),
                ("score", "scores"),
                ("luck", "luck"),
                ("match_place", "match_places"),
            ):
                row[column] = game[key][seat] if game.get(key) else None
            yield shared | row | {"hand": " ".join(game["hands"][seat])}


def write_table(
    form: str, columns: Columns, rows: Iterable[Mapping[str, Any]], out: BinaryIO
) -> None:
    remaining = iter(rows)
    batches = iter(lambda: list(islice(remaining, _ROWS_AT_ONCE)), [])
    (_write_csv if form == "csv" else _write_parquet)(columns, batches, out)


def _write_csv(columns: Columns, batches: Iterator[list[Mapping[str, Any]]], out: BinaryIO) -> None:
    """Only the first batch can begin with the mark that tells Excel of UTF-8."""

    def cells(batch: list[Mapping[str, Any]]) -> list[list[Any]]:
        return [list(map(row.get, columns)) for row in batch]

    out.write(text.as_csv([list(columns), *cells(next(batches, []))]).encode())
    for batch in batches:
        out.write(text.as_csv(cells(batch)).removeprefix("\ufeff").encode())


def _write_parquet(
    columns: Columns, batches: Iterator[list[Mapping[str, Any]]], out: BinaryIO
) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("Parquet needs its extra", "parquet") from None
    schema = pyarrow.schema(
        [(name, pyarrow.type_for_alias(kind)) for name, kind in columns.items()]
    )
    with pyarrow.parquet.ParquetWriter(out, schema) as writer:
        for batch in batches:
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))
