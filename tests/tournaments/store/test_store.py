import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest
import trio

from referee.engine.records import Output
from tests.support import ROOT, croupier, need_sandbox, sql, standings
from tournaments.model.errors import Failure
from tournaments.platform.disks import is_on_network
from tournaments.records.publishing import open_evidence
from tournaments.records.verifying import verify
from tournaments.store import database, schema
from tournaments.store.editor import Editor
from tournaments.store.reader import open_store
from tournaments.store.writer import open_writer

FORMATS = ROOT / "tests" / "formats"
FINGERPRINTS = {
    1: "0a867e9be29cb94f40c279fca2d5ae1d9dde91f763261b365aa52d1dbcf396c3",
    2: "beb85b4054ed7d9253217874d17cdbcf215bde9b5b2ce140f5db982f76888707",
    3: "2315a91cc2e11dae44984a8b3c8bdbba12cee39febbbcd3ca5673ebe1fd8667e",
    4: "774e4fda14cbe3594b6b7c6cce2a5dd39c2caf6f7603fbc28c7dc52a50d4cf78",
    5: "34a229bc54445853c084e6b25a6e2c17e98a4844ea22bf95f059f73ff26e7544",
}


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


@pytest.mark.parametrize("version", FINGERPRINTS)
def test_data_in_each_format_opens_whole_untouched_and_with_its_fingerprint(tmp_path, version):
    sample, published = FORMATS / f"store-{version}", FORMATS / f"published-{version}.jsonl"
    out = shutil.copytree(sample, tmp_path / "out")
    said = croupier("verify", out, "--fingerprint", FINGERPRINTS[version]).stdout
    assert said == croupier("verify", published).stdout
    assert ("does not prove the number of rounds" in said) == (version == 1)
    lines = map(json.loads, published.read_text().splitlines()[1:])
    games = map(json.loads, croupier("export", out).stdout.splitlines())
    assert all(was.items() <= now.items() for was, now in zip(lines, games, strict=True))
    assert standings(out)["crasher"]["faults"]
    assert "giving up" in croupier("logs", out, "crasher").stdout
    assert [path.read_bytes() for path in out.iterdir()] == [
        (sample / "tournament.db").read_bytes()
    ]


KILLED_AT = """
import os, sqlite3, sys
from tournaments.platform.disks import is_on_network
from tournaments.store import schema
db, left = sqlite3.connect(sys.argv[1], isolation_level=None), iter(range(int(sys.argv[2])))
db.execute("PRAGMA journal_mode = " + sys.argv[3])
db.execute("PRAGMA cache_size = 1")  # So that an unfinished step reaches the file.
db.set_trace_callback(lambda _: next(left, None) is None and os.kill(os.getpid(), 9))
schema.migrate(db)
"""


def contents(folder):
    with open_store(folder) as store:
        games = [(record, record.check) for record in store.records()]
        return (
            store.setup,
            store.stretches(),
            store.entries(),
            store.amendments(),
            games,
            store.log(0),
        )


@pytest.mark.parametrize(("sample", "journal"), [("store-1", "WAL"), ("contest-1", "DELETE")])
@pytest.mark.slow
def test_a_migration_killed_at_any_statement_loses_nothing(tmp_path, sample, journal):
    expected, versions = contents(shutil.copytree(FORMATS / sample, tmp_path / "as it was")), []
    for statements in range(99):
        out = shutil.copytree(FORMATS / sample, tmp_path / str(statements))
        words = [sys.executable, "-c", KILLED_AT, out / "tournament.db", str(statements), journal]
        code = subprocess.run(words).returncode
        assert code in (0, -signal.SIGKILL) and contents(out) == expected
        versions += sql(out, "PRAGMA user_version")[0]
        with open_writer(out / "tournament.db", Editor):
            pass
        assert contents(out) == expected and sql(out, "PRAGMA user_version") == [
            (schema.STORE.latest,)
        ]
        if not code:
            break
    assert versions == sorted(versions) and (versions[3], versions[-1]) == (1, schema.STORE.latest)
    if sample == "store-1":
        with open_evidence(out) as evidence:
            assert verify(evidence).fingerprint == FINGERPRINTS[1]


def test_a_batch_is_kept_until_it_is_committed(out):
    with open_store(out) as store:
        records = [replace(each, match=each.match + 100) for each in store.records()]
    with open_writer(out / "tournament.db", Editor) as writer:
        writer._db.execute("PRAGMA max_page_count = 1")  # As a full disk does.
        for record in records[:-1]:
            writer.add(record)
        with pytest.raises(Failure, match="disk full"):
            writer.flush()
        assert writer.is_behind
        writer._db.execute("PRAGMA max_page_count = 1000000")
        writer.add(records[-1])
    with open_store(out) as store:
        assert list(store.records())[96:] == records


def test_a_lock_that_another_program_holds_is_outwaited_off_the_loop(out):
    async def main(writer, other):
        other.execute("BEGIN IMMEDIATE")
        writer.add(Output("lowest", b"only a log"))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(writer.keep_flushing, print)
            while not writer.is_behind:
                await trio.sleep(0.01)
            other.execute("UPDATE facts SET json = json")
            other.commit()  # A blocked loop would never get here.
            while writer.is_behind:
                await trio.sleep(0.01)
            nursery.cancel_scope.cancel()

    path = out / "tournament.db"
    with open_writer(path, Editor) as writer, closing(sqlite3.connect(path)) as other:
        trio.run(main, writer, other)
        assert writer.store.log(1) == b"only a log"
        assert writer._db.execute("PRAGMA fullfsync").fetchone()[0] == 1


@pytest.mark.sandbox
def test_a_store_left_in_wal_mode_is_read_from_read_only_media(out):
    need_sandbox()
    sql(out, "PRAGMA journal_mode = WAL")
    words = [sys.executable, "-P", "-m", "tournaments", "verify", out]
    read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", out, out]
    assert b"Verified 96 games" in subprocess.check_output([*read_only, *words])


def test_wal_is_not_used_on_a_network_filesystem(tmp_path, out, monkeypatch):
    kinds = {"/": "ext4", "/my home": "nfs4", "/my home/fast": "tmpfs"}
    mounts = [SimpleNamespace(mountpoint=point, fstype=kind) for point, kind in kinds.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    found = [is_on_network(ROOT / path) for path in ("/x", "/my home/x", "/my home/fast/x")]
    assert found == [False, True, False]
    monkeypatch.setattr(database, "is_on_network", lambda _: True)
    with open_writer(out / "tournament.db", Editor):
        assert sql(out, "PRAGMA journal_mode") == [("delete",)]
