"""Each game's starter passes its own test, and plays the same games in every language."""

import shutil
import subprocess
from functools import cache

import pytest

from tests.clients.building import WITH_CLIENTS, built_starter, without_optimising
from tests.support import croupier, export, faults_by_bot, has_toolchain, house, need, play
from tournaments.bots.starters import clients_folder
from tournaments.bots.toolchains import environment

pytestmark = pytest.mark.clients

UNIT_TESTS = {
    "python": "python3 -m unittest",
    "go": "go test",
    "rust": "cargo test --release",
    "java": "mvn test",
    "typescript": "npm test",
    "cpp": "make test",
}
TABLES = {
    "thirteen": {"game": "thirteen", "rounds": 5},
    "hearts": {"game": "hearts", "seats": 4, "duplicate": False, "rounds": 1},
    "spades": {"game": "spades", "seats": 4, "duplicate": False, "rounds": 1},
    "holdem": {"game": "holdem", "games": 40, "rounds": 1},
    "any": {"game": "openspiel:leduc_poker", "games": 10, "rounds": 1},
    "search": {"game": "thirteen", "games": 2, "rounds": 1, "params": {"samples": 3}},
}


def write(language, kind, folder):
    option = ["--search"] if kind == "search" else ["--game", TABLES[kind]["game"]]
    croupier("new", language, folder, *option)
    without_optimising(folder)
    return folder


def games_of(entry, kind, folder):
    rivals = {f"rival {n}": house("planner") for n in range(3 if kind == "hearts" else 1)}
    if kind == "any":
        rivals = {"rival": house("random")}
    play(folder, {"mine": entry, **rivals}, "--jobs", 1, move_time=30, **TABLES[kind])
    games = export(folder / "out")
    assert not faults_by_bot(games)
    return games


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """Thirteen's starter plays as `shedder` does. For the others, Python's is the reference."""

    @cache
    def games(kind):
        folder = tmp_path_factory.mktemp(kind)
        write("python", kind, folder / "bot")
        return games_of(house("shedder") if kind == "thirteen" else {"path": "bot"}, kind, folder)

    return games


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    return cache(lambda language: built_starter(language, tmp_path_factory))


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("language", WITH_CLIENTS)
def test_a_starter_passes_its_unit_test_and_plays_as_the_others_do(
    language, kind, workshop, expected, tmp_path
):
    need(f"the toolchain for {language}", has_toolchain(language))
    folder, fresh = workshop(language), write(language, kind, tmp_path / "fresh")
    for file in (path for path in fresh.rglob("*") if path.is_file()):
        old = folder / file.relative_to(fresh)
        if not old.exists() or file.read_bytes() != old.read_bytes():
            shutil.copyfile(file, old)  # Only these files are built again.
    assert UNIT_TESTS[language] in (folder / "README.md").read_text()
    done = subprocess.run(
        UNIT_TESTS[language].split(), cwd=folder, env=environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert games_of({"path": str(folder)}, kind, tmp_path) == expected(kind)


def test_the_stdio_starter_plays_as_shedder_does(expected, tmp_path):
    need("jq", has_toolchain("stdio"))
    write("stdio", "thirteen", tmp_path / "bot")
    assert games_of({"path": "bot"}, "thirteen", tmp_path) == expected("thirteen")


@pytest.mark.parametrize("language", WITH_CLIENTS)
def test_the_searching_starter_has_under_60_lines(language):
    files = (clients_folder() / language / "games" / "search").rglob("*")
    (main,) = [file for file in files if file.stem.lower() in ("bot", "main") and file.suffix]
    assert len(main.read_text().splitlines()) < 60
