import random
import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from tests.support import (
    CROUPIER,
    bad,
    croupier,
    export,
    house,
    marked,
    play,
    sql,
    start,
    stored_games,
    survivors,
    wait_for,
    write_tournament,
)

pytestmark = pytest.mark.slow

# Its moves depend on all that it has been asked at the table, so resuming must restore that.
COUNTER = """
from croupier_bot import Bot, run
class Counter(Bot):
    count = 0
    def choose(self, turn):
        self.count += 1 + len(turn.events)
        return self.count % len(turn.moves)
    def game_over(self, end):
        self.count += end.places[0]
run(Counter)
"""
GAMES = 3 * 2 * 4 * 60


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    (folder / "counter.py").write_text(COUNTER)
    bots = {"counter": {"command": "python3 counter.py"}, "random": house("random")}
    play(folder, bots | {"parent": bad("lingering", "leaves-children")}, rounds=60)
    return folder / "cup.toml", export(folder / "out")


@pytest.mark.parametrize("options", [[], ["--jobs", 2, "--referees", 2]])
def test_kills_at_random_moments_lose_nothing_and_change_nothing(tmp_path, undisturbed, options):
    (file, expected), out, rng = undisturbed, tmp_path / "out", random.Random(len(options))
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        before = stored_games(out)
        runner = start("run", file, "--out", out, *options, env=marked(tmp_path))
        if before or number != signal.SIGKILL:
            target = before + rng.randint(1, 40)
            wait_for(lambda: stored_games(out) >= target)  # noqa: B023
        else:
            time.sleep(rng.uniform(0.2, 1))  # Somewhere in the start-up.
        seen = stored_games(out)
        runner.send_signal(number)
        said = runner.communicate()[0]
        wait_for(lambda: not survivors(tmp_path), 30)
        assert seen <= stored_games(out) < GAMES and "Traceback" not in said
        if number != signal.SIGKILL:
            assert runner.returncode == 128 + number and "same command to resume" in said
    assert "Resuming" in croupier("run", file, "--out", out, *options).stderr
    assert export(out) == expected
    croupier("verify", out)


def test_a_full_disk_stops_the_run_cleanly_and_it_resumes(tmp_path, undisturbed):
    file, expected = undisturbed
    words = [*CROUPIER, "run", file, "--out", tmp_path / "out"]

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = subprocess.run(
        words, capture_output=True, text=True, preexec_fn=small_disk, env=marked(tmp_path)
    )
    assert done.returncode == 1 and "disk full" in done.stderr and "Traceback" not in done.stderr
    assert not survivors(tmp_path) and 0 < stored_games(tmp_path / "out") < GAMES
    croupier("run", file, "--out", tmp_path / "out")
    assert export(tmp_path / "out") == expected


def test_readers_work_during_a_run_but_a_second_runner_is_refused(tmp_path):
    file, out = write_tournament(tmp_path, rounds=20_000), tmp_path / "out"
    with start("run", file, "--out", out, "--jobs", 1) as runner:
        try:
            wait_for(lambda: stored_games(out))
            assert "already running" in croupier("run", file, "--out", out, code=2).stderr
            assert "lowest" in croupier("standings", out).stdout and export(out)
            assert (
                "not finished" in croupier("publish", out, "--out", tmp_path / "p", code=2).stderr
            )
            assert "unfinished" in croupier("verify", out, code=1).stderr
        finally:
            runner.terminate()


def test_raising_rounds_extends_a_tournament_under_a_new_secret(tmp_path):
    first = play(tmp_path, rounds=2).stderr
    before = export(tmp_path / "out")
    assert "already holds every game" in play(tmp_path, rounds=2).stderr
    second = play(tmp_path, rounds=3).stderr
    after = export(tmp_path / "out")
    assert after[:16] == before and len(after) == 24
    assert first.split("Secret: ")[1] != second.split("Secret: ")[1]
    assert croupier("verify", tmp_path / "out").stdout.count("Commitment") == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('seed = "tests"', 'seed = "other"', "`seed` differs"),
        ('seed = "tests"', "", "`seed` differs"),
        ("rounds = 4", "rounds = 3", "can only be raised"),
        ("seats = 2", "seats = 3", "`seats` is 2, not 3"),
        ('house = "random"', 'house = "shedder"', "its bot 'random' is `house random`"),
    ],
)
def test_a_folder_with_another_tournament_is_refused_and_left_alone(
    tmp_path, finished, old, new, words
):
    out = shutil.copytree(finished, tmp_path / "out")
    file = tmp_path / "cup.toml"
    file.write_text((finished.parent / "cup.toml").read_text().replace(old, new))
    assert words in croupier("run", file, "--out", out, code=2).stderr
    assert [path.read_bytes() for path in out.iterdir()] == [
        (finished / "tournament.db").read_bytes()
    ]


def test_a_store_with_gaps_resumes_from_each_matchs_unbroken_start(tmp_path, finished):
    out = shutil.copytree(finished, tmp_path / "out")
    sql(out, "DELETE FROM games WHERE id IN (2002, 3001, 5003, 5004, 9004)")
    said = croupier("run", finished.parent / "cup.toml", "--out", out).stderr
    assert "5 later games will be played again" in said and export(out) == export(finished)
    assert croupier("verify", out).stdout == croupier("verify", finished).stdout


@pytest.mark.parametrize(
    ("shell", "code"), [("2>&1 | head -1", 0), (">&-", 0), (">&- 2>&- <&-", 0), (">/dev/full", 1)]
)
def test_a_run_stores_every_game_whatever_becomes_of_its_output(tmp_path, shell, code):
    words = shlex.join(map(str, [*CROUPIER, "run", write_tournament(tmp_path), "--out", "out"]))
    command = ["bash", "-o", "pipefail", "-c", f"{words} {shell}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, stored_games(tmp_path / "out")) == (code, 16)
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr


def from_the_future(path):
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 99")
    database.close()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (from_the_future, "newer version"),
        (lambda path: path.write_bytes(b"my notes"), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-12288] + b"\xff" * 12288), "damaged"),
    ],
)
def test_a_damaged_or_newer_store_gets_a_message_and_is_not_touched(
    tmp_path, finished, spoil, words
):
    store = shutil.copytree(finished, tmp_path / "out") / "tournament.db"
    spoil(store)
    before = store.read_bytes()
    for command in (["run", finished.parent / "cup.toml", "--out"], ["standings"], ["export"]):
        assert words in croupier(*command, store.parent, code=2).stderr
    assert [path.read_bytes() for path in store.parent.iterdir()] == [before]
