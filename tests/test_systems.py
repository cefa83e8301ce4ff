"""The main paths on each operating system.

`native` is this machine, which on Linux takes the paths of macOS. `wine` is Windows' Python.
"""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import (
    ROOT,
    export,
    faults_by_bot,
    house,
    need,
    verified,
    wait_for,
    write_bot,
    write_tournament,
)

WINE = ROOT / "out" / "wine"
LOWEST = "from croupier_bot import run\nrun(lambda turn: 0)"
SEEDED = "from croupier_bot import run\nrun(lambda turn: turn.seed % len(turn.moves))"
STDIO = "import sys\nfor line in sys.stdin:\n    print(0, flush={})"


@dataclass
class System:
    python: list
    variables: dict
    folder: Path

    def start(self, *words, **more):
        return subprocess.Popen(
            [*self.python, "-P", "-m", "tournaments", *map(str, words)],
            cwd=self.folder,
            env=os.environ | self.variables | more,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def croupier(self, *words, code=0, **more):
        """Paths are given from the test's folder, so that they mean the same under Wine."""
        with self.start(*words, **more) as process:
            try:
                said = process.communicate(timeout=240)[0]
            finally:
                process.kill()
        assert code in (None, process.returncode), said
        return said


@pytest.fixture(scope="session")
def wine():
    need("Windows' Python, from `make test-windows`", (WINE / "ready").exists())
    variables = {"WINEPREFIX": str(WINE / "prefix"), "WINEDEBUG": "-all"}
    variables["WINEDLLOVERRIDES"] = (
        "ucrtbase=n,b;winedbg.exe=d"  # A crash must not wait for a person.
    )
    # Started here, Wine's own services do not hold a test's pipes open.
    python = ["wine", WINE / "python" / "python.exe"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    waiting = [*python, "-c", "print(flush=True); input()"]
    with subprocess.Popen(waiting, env=os.environ | variables, **pipes) as first:
        first.stdout.readline()
        yield python, variables


@pytest.fixture(
    params=[
        pytest.param("native", marks=pytest.mark.slow),
        pytest.param("wine", marks=pytest.mark.wine),
    ]
)
def system(request, tmp_path):
    (folder := tmp_path / "Tiến lên & co").mkdir()
    if request.param == "native":
        return System([sys.executable], {"CROUPIER_PORTABLE": "1"}, folder)
    return System(*request.getfixturevalue("wine"), folder)


def test_an_author_makes_checks_plays_and_compares_a_bot(system):
    system.croupier("new", "python", "mine")
    assert "FAIL" not in system.croupier("check", "mine", "--seats", 2)
    assert "mine" in system.croupier("play", "mine", "--against", "lowest", "--rounds", 2)
    assert "is better" in system.croupier("compare", "mine", "random", "--seed", 1)


@pytest.mark.wine
def test_on_windows_a_program_is_found_without_its_suffix(wine, tmp_path):
    folder = write_bot(tmp_path / "mine", "", build=["./make"])
    (folder / "make.cmd").write_text("copy source.txt bot.py\r\n")
    (folder / "source.txt").write_text(LOWEST, encoding="utf-8")
    assert "lowest" in System(*wine, tmp_path).croupier("play", "mine", "--against", "lowest")


def test_the_sandbox_is_refused_with_both_ways_on(system):
    write_bot(system.folder / "mine", LOWEST)
    write_tournament(system.folder, {"a": {"path": "mine"}, "b": house("lowest")}, sandbox=None)
    said = system.croupier("run", "cup.toml", "--out", "out", code=2)
    assert "docker run" in said and "sandbox = false" in said


def test_a_seed_gives_the_same_fingerprint_on_every_system(system):
    write_bot(system.folder / "stdio", STDIO.format(True), protocol="stdio")
    write_bot(system.folder / "seeded", f"print('♠')\n{SEEDED}")
    bots = {"Đức ♠": {"path": "seeded"}, "stdio": {"path": "stdio"}, "house": house("planner")}
    write_tournament(system.folder, bots, game="holdem", games=5, seed="1", move_time=30)
    assert "Đức ♠" in system.croupier("run", "cup.toml", "--out", "out", "--referees", 2)
    assert "♠" in system.croupier("logs", "out", "Đức ♠")
    system.croupier("report", "out", "--out", "site", "--replays", 1)
    assert "Đức ♠" in (system.folder / "site" / "index.html").read_text("utf-8")
    system.croupier("publish", "out", "--out", "cup.jsonl.gz")
    fingerprint = "cfb254228b2226de8f9dec6e16ab2ae9c4cc062d1a1e8044db8ed7f6c62c0125"
    system.croupier("verify", "cup.jsonl.gz", "--fingerprint", fingerprint)
    assert verified(system.folder / "out").fingerprint == fingerprint


def test_a_bot_that_crashes_hangs_or_forgets_to_flush_hurts_only_itself(system):
    choices = {
        "crasher": "__import__('os')._exit(3)",
        "hanger": "__import__('time').sleep(0 if 'warm' in turn.table else 60) or 0",
    }
    for name, choice in choices.items():
        write_bot(system.folder / name, LOWEST.replace(": 0", f": {choice}"))
    write_bot(system.folder / "mute", STDIO.format(False), protocol="stdio")
    bots = {name: {"path": name} for name in (*choices, "mute")} | {"good": house("lowest")}
    write_tournament(system.folder, bots, seats=4, games=1, rounds=1, move_time=2)
    said = system.croupier("run", "cup.toml", "--out", "out")
    faults = faults_by_bot(export(system.folder / "out"))
    assert faults.keys() == {*choices, "mute"} and set(faults["hanger"]) == {"timeout"}
    assert "exit code 3" in said and "forgot to flush" in said


def test_a_killed_run_leaves_no_process_and_resumes(system):
    """The bot's child holds a connection to this test for as long as it lives."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        child = f"import socket, time; s = socket.create_connection({listener.getsockname()})\n"
        source = f"""
import os, subprocess, sys, time
from croupier_bot import run
is_slow = bool(os.environ.get("SLOW"))
if is_slow:
    subprocess.Popen([sys.executable, "-c", {child + "time.sleep(200)"!r}])
run(lambda turn: time.sleep(0.02 * is_slow) or 0)
"""
        write_bot(system.folder / "mine", source)
        write_tournament(
            system.folder, {"a": {"path": "mine"}, "b": house("random")}, rounds=200, move_time=30
        )
        words = "run", "cup.toml", "--out", "out", "--jobs", 1
        with system.start(*words, SLOW="1") as process:
            try:
                process.stdout.readline()  # Wine can hang if it is started twice at once.
                wait_for(
                    lambda: "unfinished" in system.croupier("standings", "out", "--json", code=None)
                )
                assert "already running" in system.croupier(*words, code=2)
            finally:
                process.kill()
        listener.settimeout(60)
        with listener.accept()[0] as connection, suppress(ConnectionResetError):
            connection.settimeout(60)
            assert connection.recv(1) == b""
    system.croupier(*words)
    assert verified(system.folder / "out").games == 1600


@pytest.mark.wine
def test_a_bot_that_is_packed_on_windows_plays_in_a_contest_on_linux(wine, tmp_path):
    from tests.tournaments.web.serving import served

    windows = System(*wine, tmp_path)
    windows.croupier("new", "python", "mine")
    with served(tmp_path / "club") as contest:
        token = contest.invite("Ana")
        windows.croupier("submit", "mine", "--to", contest.url, CROUPIER_TOKEN=token)
        assert wait_for(lambda: contest.games("Ana v1"))
