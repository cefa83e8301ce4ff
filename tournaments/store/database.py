"""Creates, opens and copies the SQLite file, and explains its errors."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from tournaments.model.errors import Failure, InputError
from tournaments.platform.disks import is_on_network
from tournaments.platform.locks import locked
from tournaments.platform.writing import writing_file
from tournaments.store import schema

FILE_NAME = "tournament.db"
BACKUPS = "backups"
"""The folder beside a store for its copies."""
PATIENCE = 30
"""Seconds to wait for another program's lock."""

_APPLICATION = int.from_bytes(b"Crpr")


class Busy(Failure):
    """Another program holds the store's lock."""


def locate(place: Path) -> Path:
    """Return the store in a tournament's folder. The file itself will do too."""
    path = place / FILE_NAME if place.is_dir() else place
    if not path.is_file() or path.suffix == ".toml":
        problem = "holds no games" if place.is_file() else "does not exist"
        problem = "holds no tournament" if place.is_dir() else problem
        raise InputError(f"{place} {problem}. Give the folder that `croupier run --out` wrote.")
    return path


def damaged(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path} is damaged or is not a tournament's store ({cause}). It has not been changed: "
        "restore it from a copy, or use another folder."
    )


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into messages."""
    try:
        yield
    except sqlite3.Error as error:
        if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise Failure(
                f"cannot write to {path}: {error}. Is the disk full? The games stored so far are "
                "safe: make room, and run the same command to resume."
            ) from None
        if _code(error) == sqlite3.SQLITE_BUSY:
            raise Busy(f"cannot use {path}: another program keeps it locked") from None
        if _code(error) in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise Failure(f"cannot use {path}: {error}") from None
        raise damaged(path, error) from None


def _connect(path: Path, query: str) -> sqlite3.Connection:
    address = f"file:{quote(bytes(path.absolute()), safe='')}?{query}"
    db = sqlite3.connect(
        address, timeout=PATIENCE, isolation_level=None, check_same_thread=False, uri=True
    )
    try:
        _check_format(path, db)
        # A commit survives a power cut. On macOS a plain fsync does not reach the disk.
        for pragma in ("synchronous = FULL", "fullfsync = ON", "temp_store = MEMORY"):
            db.execute(f"PRAGMA {pragma}")
        db.execute("PRAGMA secure_delete = ON")  # What is erased does not stay in the file.
    except BaseException:
        db.close()
        raise
    db.row_factory = sqlite3.Row
    return db


def _check_format(path: Path, db: sqlite3.Connection) -> None:
    version = schema.STORE.version(db)
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION or version < 1:
        raise damaged(path, "it lacks Croupier's mark")
    if version > schema.STORE.latest:
        raise InputError(
            f"{path} was written by a newer version of Croupier (format {version}; this one reads "
            f"up to {schema.STORE.latest}). It has not been changed: upgrade Croupier to open it."
        )


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def _connect_to_read(path: Path) -> sqlite3.Connection:
    try:
        return _connect(path, "mode=ro")
    except sqlite3.OperationalError as error:
        if _code(error) not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise
        if _beside(path, "-journal").exists():  # Only a writer can undo an interrupted change.
            return _connect(path, "mode=rw")
        if _beside(path, "-wal").exists():
            raise
        return _connect(path, "immutable=1")  # It was left in WAL mode, on read-only media.


@contextmanager
def transaction(path: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Open one moment of the store, in any format.

    A change here is safe beside a running writer.
    """
    with explained(path):
        db = _connect(path, "mode=rw") if write else _connect_to_read(path)
        with closing(db), db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            schema.STORE.read_as_current(db)
            yield db


@contextmanager
def held_open(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the store for the one writer of a run or a contest, who holds `sole_runner`."""
    with explained(path), closing(_connect(path, "mode=rw")) as db:
        if schema.STORE.version(db) < schema.STORE.latest:
            copy_before_upgrade(path)
        try:
            # In WAL mode readers and the writer never wait for each other. But it works through
            # shared memory, which two machines do not have.
            db.execute(f"PRAGMA journal_mode = {'DELETE' if is_on_network(path) else 'WAL'}")
            schema.migrate(db)
            yield db
        finally:
            # Leave one file that opens anywhere. A reader can prevent this.
            with suppress(sqlite3.Error):
                db.execute("PRAGMA busy_timeout = 200")
                db.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def _drafted(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield a new database that will become `path`, in place of any that is there.

    The file appears whole or not at all. Only its owner can read it, as it holds the secret.
    """
    with writing_file(path, force=True, private=True) as draft:
        with explained(path), closing(sqlite3.connect(draft, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA fullfsync = ON")
            db.execute("PRAGMA journal_mode = MEMORY")
            yield db
        for leftover in ("-wal", "-shm", "-journal"):
            _beside(path, leftover).unlink(missing_ok=True)


def create(path: Path, fill: Callable[[sqlite3.Connection], None]) -> None:
    with _drafted(path) as db:
        with db:
            db.execute("BEGIN")
            marks = (f"PRAGMA application_id = {_APPLICATION}", "PRAGMA user_version = 1")
            for statement in (*marks, *schema.FIRST_FORMAT):
                db.execute(statement)
        schema.migrate(db)
        with db:
            db.execute("BEGIN")
            fill(db)


def copy(source: Path, destination: Path) -> None:
    """Copy a store, even while it is being written to."""
    with transaction(source) as db, _drafted(destination) as target:
        db.backup(target)
        target.execute("PRAGMA journal_mode = DELETE")


def copy_before_upgrade(path: Path) -> None:
    """Keep the store as an earlier release can open it. An upgrade may take several steps."""
    folder = path.parent / BACKUPS / time.strftime("before-upgrade-%Y-%m-%d")
    if not (folder / path.name).exists():
        folder.mkdir(0o700, parents=True, exist_ok=True)
        copy(path, folder / path.name)


@contextmanager
def sole_runner(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use {folder} as the output folder: {error.strerror}") from None
    with locked(folder) as held:
        if not held:
            raise InputError(
                f"another croupier is already running in {folder}. `croupier standings` shows "
                "its progress."
            )
        yield
