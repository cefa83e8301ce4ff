import json
import re
import subprocess
import zipfile

import pytest

from tests.support import (
    ROOT,
    croupier,
    export,
    house,
    play,
    start,
    write_bot,
    write_tournament,
    zipped,
)

BOT = "from croupier_bot import run\nimport time\nrun(lambda turn: {})\n"
COUNTER = (ROOT / "tests" / "clients" / "conformance" / "bot.py").read_text()


def test_new_never_overwrites(tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "already holds files" in croupier("new", "python", tmp_path, code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


def test_check_reports_each_situation_and_the_times():
    said = croupier("check", ROOT / "examples" / "greedy.py").stdout
    for words in (
        "thirteen, 4 seats",
        "ledge, 2 seats",
        "a tribute paid",
        "tables at once",
        "slowest answer",
    ):
        assert words in said
    assert int(re.search(r"chose from (\d+) moves", said)[1]) > 150


@pytest.mark.parametrize(
    ("choice", "failed"),
    [
        ("1 / 0", "starts and answers: crash"),
        ("99 if turn.moves[0].kind == 'give' else 0", "a tribute received"),
        ("-1 if len(turn.moves) > 150 else 0", "a long list of moves: illegal"),
        ("turn.hand[0] and 0", "ledge, 2 seats: crash"),
    ],
)
@pytest.mark.slow
def test_any_fault_fails_the_check(tmp_path, choice, failed):
    said = croupier("check", write_bot(tmp_path / "bot", BOT.format(choice)), code=1).stdout
    assert re.search(f"FAIL .*{failed}", said) and "is not sound" in said
    assert "The turn, for seat" in said and "moves: " in said
    again = croupier(*re.search("To ask it again: croupier (.*)", said)[1].split(), code=1)
    assert "bot faults" in again.stderr and re.search("  moves: .*", said)[0] in again.stdout


def test_a_script_with_windows_line_ends_is_named_in_a_folder_and_works_in_a_zip(tmp_path):
    files = {
        "Bot.toml.txt": '\ufeffcommand = ["sh", "src\\\\go.sh"]\r\n',
        "src/go.sh": "cd src\r\nexec python3 bot.py\r\n",
        "src/bot.py": BOT.format(0).replace("\n", "\r\n"),
    }
    (tmp_path / "x.zip").write_bytes(zipped({f"My Bot/{name}": v for name, v in files.items()}))
    zipfile.ZipFile(tmp_path / "x.zip").extractall(tmp_path / "unzipped")
    assert "Did you mean" in croupier("check", tmp_path / "unzipped", code=2).stderr
    said = croupier("check", tmp_path / "unzipped" / "My Bot", code=1).stdout
    assert "src/go.sh has Windows line ends" in said
    play(tmp_path, {"zipped": {"path": "x.zip"}, "random": house("random")}, rounds=1)
    assert not any(game["faults"] for game in export(tmp_path / "out"))


@pytest.mark.slow
def test_bots_whose_names_collide_are_called_what_was_typed(tmp_path):
    write_bot(tmp_path / "v1", BOT.format(0))
    write_bot(tmp_path / "v2", BOT.format("max(turn.moves, key=lambda m: len(m.cards))"), name="v1")
    assert croupier("compare", "v2/", "v1", cwd=tmp_path).stdout.startswith("v2 is better than v1:")


def test_a_folder_is_built_once_before_play(tmp_path):
    write_bot(tmp_path / "bot", BOT.format(0), build=f"echo built >> {tmp_path}/count && true")
    play(tmp_path, {"one": {"path": "bot"}, "two": {"path": "bot"}})
    assert (tmp_path / "count").read_text() == "built\n"


def test_a_failed_build_shows_the_compilers_words(tmp_path):
    write_bot(tmp_path / "bot", "def broken(:", build=["python3", "-m", "py_compile", "bot.py"])
    file = write_tournament(tmp_path, {"mine": {"path": "bot"}, "rival": house("random")})
    assert "SyntaxError" in croupier("run", file, "--out", tmp_path / "out", code=2).stderr
    assert "SyntaxError" in croupier("check", tmp_path / "bot", code=1).stdout


def test_a_missing_toolchain_is_named(tmp_path):
    croupier("new", "go", tmp_path / "bot")
    said = croupier("check", tmp_path / "bot", code=2, env={"PATH": str(tmp_path)}).stderr
    assert "`go` is not installed" in said and "go.dev" in said


def test_play_prints_the_standing_and_the_worst_game(tmp_path):
    said = croupier(
        "play", ROOT / "examples" / "greedy.py", "--rounds", 2, "--out", tmp_path
    ).stdout
    assert (
        re.search(r"\d  greedy +\d{4}", said) and "as greedy saw it" in said and "4 greedy" in said
    )
    assert (
        "with every hand shown"
        in croupier(*re.search("croupier (replay .*)", said)[1].split()).stdout
    )


@pytest.mark.slow
def test_an_author_can_start_the_bot_by_hand_with_no_clock(tmp_path):
    paused = "time.sleep(1.5 * (turn.message.id == 3)) or 0"
    folder = write_bot(tmp_path / "bot", BOT.format(paused))
    with start(
        "play", folder, "--wait", "--seats", 2, "--rounds", 1, "--out", tmp_path / "out"
    ) as referee:
        while "Waiting" not in referee.stdout.readline():
            pass
        instructions = "".join(referee.stdout.readline() for _ in range(3))
        subprocess.run(instructions, shell=True, check=True)
        assert "Its worst game" in referee.stdout.read()
    games = export(tmp_path / "out")
    assert len(games) == 24 == len({json.dumps(game["hands"]) for game in games})
    assert not any(game["faults"] for game in games)


@pytest.mark.slow
def test_a_recorded_turn_gets_the_same_answer_even_from_a_bot_with_memory(tmp_path):
    folder = write_bot(tmp_path / "bot", COUNTER)
    play(tmp_path, {"mine": {"path": "bot"}, "rival": house("random")})
    game = export(tmp_path / "out")[2]
    mine = [
        (n, m["move"])
        for n, m in enumerate(game["moves"], 1)
        if m["seat"] == game["bots"].index("mine")
    ]
    for number, move in [each for each in mine if each[1] != "pass"][:3]:
        said = croupier("ask", folder, tmp_path / "out", 1, 3, number).stdout
        assert f"Recorded: {move}\nbot answers: {move}\n" in said
    assert "no move 999" in croupier("ask", folder, tmp_path / "out", 1, 3, 999, code=2).stderr


@pytest.mark.parametrize(
    ("words", "code", "sentence"),
    [
        (["planner", "lowest"], 0, "planner is better than lowest: +"),
        (
            ["lowest", "shedder", "--seats", 3, "--others", "random", "--elo1", 60],
            1,
            "lowest is not better than shedder: -",
        ),
        (["lowest", "lowest"], 1, "lowest is not better than lowest (2): +0 Elo"),
        (["shedder", "lowest", "--max-games", 40], 3, "The budget ran out"),
    ],
)
@pytest.mark.slow
def test_compare_ends_in_one_sentence_and_an_exit_code(words, code, sentence):
    said = croupier("compare", *words, "--seed", "x", code=code).stdout
    assert said.startswith(sentence) and said.count("\n") == 1


@pytest.mark.slow
def test_compare_is_repeatable():
    runs = [
        croupier("compare", "planner", "shedder", "--seed", "x", "--jobs", n).stdout for n in (1, 2)
    ]
    assert runs[0] == runs[1]


@pytest.mark.slow
def test_the_searcher_is_deterministic_with_fixed_samples_and_otherwise_keeps_its_clock(tmp_path):
    for name in "ab":
        play(tmp_path / name, {"s": house("searcher", samples=6), "p": house("planner")}, rounds=1)
    assert export(tmp_path / "a" / "out") == export(tmp_path / "b" / "out")
    bots = {"s": house("searcher")} | {name: house("planner") for name in "abc"}
    play(tmp_path, bots, seats=4, rounds=1, games=2, move_time=0.03, rules={"preset": "southern"})
    assert not any(game["faults"] for game in export(tmp_path / "out"))
