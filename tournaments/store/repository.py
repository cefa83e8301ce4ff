"""What every class that holds SQL has in common."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_VALUES_AT_ONCE = 30_000


class Repository:
    """Some of a store's tables. It works inside a transaction that someone else has opened."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def _value(self, query: str, *values: object) -> Any:
        """Return the one column of the first row, or None."""
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    def _insert(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        """Put many rows in a statement, since each one gives up Python's lock and waits for it."""
        width = columns.count(",") + 1
        blank, step = f"({', '.join('?' * width)})", _VALUES_AT_ONCE // width
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            query = f"INSERT INTO {table} ({columns}) VALUES {', '.join([blank] * len(some))}"
            self._db.execute(query, [value for row in some for value in row])


class Fact(Generic[T]):
    """A row of the table `facts`, as an attribute of a repository. Its name is the row's key."""

    def __init__(self, default: T) -> None:
        self._default = default

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, facts: Repository, _owner: type) -> T:
        stored = facts._value("SELECT json FROM facts WHERE name = ?", self._name)
        value: T | None = json.loads(stored or "null")
        return self._default if value is None else value

    def __set__(self, facts: Repository, value: T) -> None:
        query = "INSERT OR REPLACE INTO facts (name, json) VALUES (?, ?)"
        facts._db.execute(query, (self._name, json.dumps(value)))
