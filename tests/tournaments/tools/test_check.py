"""`check` passes just those bots that a class and a contest admit."""

import csv
import shutil

import pytest

from tests.support import croupier, house, need_sandbox, write_bot, write_tournament
from tests.tournaments.web.serving import served, source

pytestmark = pytest.mark.sandbox

AWKWARD = {
    "writes a log": (True, source(before="open('log.txt', 'a').write('hello')")),
    "keeps a database": (
        True,
        source(before="import sqlite3\nsqlite3.connect('a.db').execute('VACUUM')"),
    ),
    "reads the host": (False, source(before="open('/etc/hosts')")),
    "hoards": (False, source(before="open('big', 'wb').write(bytes(70_000_000))")),
    "fails rarely": (False, source("1 // (turn.seed % 300) * 0")),
}


def test_check_a_class_and_a_contest_agree_on_awkward_bots(tmp_path):
    need_sandbox()
    expected = {name: is_sound for name, (is_sound, _) in AWKWARD.items()}
    for name, (_, code) in AWKWARD.items():
        folder = write_bot(tmp_path / "own" / name, code)
        shutil.make_archive(tmp_path / "in" / name, "zip", folder)
    table = "--game", "thirteen", "--seats", 2
    checks = {
        name: croupier("check", tmp_path / "own" / name, *table, code=None) for name in AWKWARD
    }
    assert {name: not done.returncode for name, done in checks.items()} == expected
    assert (tmp_path / "own" / "writes a log" / "log.txt").exists()
    croupier("check", tmp_path / "own" / "reads the host", *table, "--no-sandbox")

    file = write_tournament(tmp_path, {"h": house("lowest")}, field={"folder": "in"}, rounds=1)
    croupier("run", file, "--out", tmp_path / "class")
    croupier("marks", tmp_path / "class")
    with (tmp_path / "class" / "marks.csv").open(encoding="utf-8-sig") as sheet:
        assert {row["name"]: row["status"] == "played" for row in csv.DictReader(sheet)} == expected

    with served(tmp_path / "contest") as contest:
        token, archives = contest.invite("Ana"), sorted((tmp_path / "in").iterdir())
        outcomes = {each.stem: contest.submit(token, each.read_bytes()) for each in archives}
    assert {name: each["status"] == "ready" for name, each in outcomes.items()} == expected
