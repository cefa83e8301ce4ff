"""A whole tournament as one file of JSON lines: a header, and then every game."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from referee.engine.records import Record
from tournaments.model.errors import InputError
from tournaments.model.match_results import with_match_results
from tournaments.model.proof import Amendment, Entry, fixed_form
from tournaments.model.setup import Setup
from tournaments.model.stretches import Stretch
from tournaments.platform.writing import first_bytes, writing_file
from tournaments.store.contest import is_contest
from tournaments.store.database import damaged
from tournaments.store.reader import DamagedGame, Store, open_store

FORMAT = 5
MAX_LINE = 64 * 1024 * 1024

_OPENING = b'{"format": "croupier-tournament"'
_MALFORMED = (ValueError, KeyError, TypeError, RecursionError, EOFError, OSError, zlib.error)


@dataclass(frozen=True)
class Evidence:
    """All that `verify` looks at."""

    setup: Setup
    stretches: list[Stretch]
    bots: list[Entry]
    """The bots in their public form. A file of version 1 has none."""
    amendments: list[Amendment]
    records: Iterator[Record]
    paused_after: int = 0
    """The last round that has been played, if more are to come."""


def _evidence_in(store: Store, checked: bool) -> Evidence:
    bots = [entry.public() for entry in store.entries()]
    stretches, records = store.stretches(), store.records(checked)
    if is_contest(store):  # Only the blocks that are over.
        stretches = [stretch for stretch in stretches if stretch.revealed]
        public = {stretch.first_block for stretch in stretches}
        records = (record for record in records if record.block in public)
    return Evidence(
        store.setup, stretches, bots, store.amendments(), records, store.facts.paused_after
    )


def is_published(path: Path) -> bool:
    start = first_bytes(path) if path.is_file() else b""
    with suppress(zlib.error):
        start = zlib.decompressobj(wbits=31).decompress(start, len(_OPENING))
    return start.startswith(_OPENING)


def publish(store: Store, path: Path, force: bool = False) -> int:
    """Write the file, and return how many games it holds."""
    if not (store.secrets_are_out() or is_contest(store)):
        raise InputError(
            f"the tournament in {store.path.parent} is not finished, so its secret cannot be "
            "published. Run it to its end first, or to the end of a round with --through-round."
        )
    if path.resolve() == store.path.resolve():
        raise InputError(f"{path} is the store itself. Choose another name, such as results.jsonl.")
    evidence = _evidence_in(store, checked=False)
    header = {
        "format": "croupier-tournament",
        "version": FORMAT,
        "setup": fixed_form(evidence.setup),
        "bots": [asdict(bot) for bot in evidence.bots],
        "amendments": [asdict(amendment) for amendment in evidence.amendments],
        "stretches": [
            {
                "first_block": stretch.first_block,
                "last_block": stretch.last_block,
                "commitment": stretch.commitment,
                "form": stretch.form,
                "secret": stretch.secret.hex(),
            }
            for stretch in evidence.stretches
        ],
    }
    header |= {"paused_after": evidence.paused_after} if evidence.paused_after else {}
    games = 0
    with (
        writing_file(path, is_published, force) as draft,
        draft.open("wb") as file,
        gzip.GzipFile(path.name, "wb", 6, file) if path.suffix == ".gz" else file as out,
    ):
        out.write(f"{json.dumps(header)}\n".encode())
        for record in with_match_results(store.setup, evidence.records):
            out.write(f"{record.to_line(store.setup.game)}\n".encode())
            games += 1
    return games


@contextmanager
def open_evidence(place: Path) -> Iterator[Evidence]:
    """Open a tournament's folder, its store, or its published file."""
    start = b"SQLite"
    if place.is_file():
        with place.open("rb") as file:
            start = file.read(6)
    if start == b"SQLite":
        with open_store(place) as store:
            store.check_soundness(indexes=True)
            if not is_contest(store) and store.names() != dict(enumerate(store.setup.bots)):
                raise damaged(store.path, "its list of bots is not its setup's")
            yield _evidence_in(store, checked=True)
        return
    with gzip.open(place) if start[:2] == b"\x1f\x8b" else place.open("rb") as lines:
        try:
            evidence = _read_header(place, json.loads(lines.readline(MAX_LINE)))
        except _MALFORMED as error:
            raise InputError(
                f"{place} is not a file from `croupier publish` ({error!r:.200})"
            ) from None
        yield replace(evidence, records=_read_records(place, lines, evidence.setup.game))


def _read_header(path: Path, header: dict[str, Any]) -> Evidence:
    if "match" in header:
        raise InputError(
            f"{path} is an export, which lacks the rules and the secret. "
            "`croupier publish DIR --out FILE` writes a file that can be verified."
        )
    if header["version"] > FORMAT:
        raise InputError(f"{path} was written by a newer version of Croupier. Upgrade to read it.")
    stretches = [Stretch(**each, revealed=True) for each in header["stretches"]]
    return Evidence(
        Setup.from_json(header["setup"]),
        [replace(each, secret=bytes.fromhex(str(each.secret))) for each in stretches],
        [Entry(**each) for each in header.get("bots", ())],
        [Amendment(**each) for each in header.get("amendments", ())],
        iter(()),
        int(header.get("paused_after", 0)),
    )


def _read_records(path: Path, lines: BufferedIOBase, game: str) -> Iterator[Record]:
    number = 2
    try:
        while line := lines.readline(MAX_LINE):
            if line.strip():
                data = json.loads(line)
                record = Record.from_json(data)
                if data["game"] != game:
                    raise ValueError(f"{record.name} is said to be a game of {data['game']}")
                yield record
            number += 1
    except _MALFORMED as error:
        raise DamagedGame(f"{path}, line {number}: not a game's record ({error!r:.200})") from None
