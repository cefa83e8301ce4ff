"""A game in one file, from `new game` to `verify`."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import (
    ROOT,
    croupier,
    export,
    faults_by_bot,
    house,
    need_sandbox,
    play,
    write_bot,
    write_tournament,
)

EXAMPLES = ROOT / "examples"


@pytest.mark.slow
def test_a_new_game_passes_its_own_test_and_check_and_a_leak_in_it_is_reported(tmp_path):
    croupier("new", "game", "my-game", cwd=tmp_path)
    assert "exists" in croupier("new", "game", "my-game", cwd=tmp_path, code=2).stderr
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert "my-game is sound" in croupier("check", "my-game.py", cwd=tmp_path).stdout
    file = tmp_path / "my-game.py"
    file.write_text(file.read_text().replace("if owner == seat else", "if seat >= 0 else"))
    said = croupier("check", file, code=1).stdout
    assert re.search(r"exchanged: the pile `hand` of seat \d is [\w ]{14} one way, and", said)


def test_a_record_holds_the_hash_and_verify_asks_for_the_file(tmp_path):
    file = shutil.copy(EXAMPLES / "night_market.py", tmp_path / "market.py")
    bots = {name: house(name) for name in ("random", "lowest", "highest")}
    play(tmp_path, bots, "--referees", 2, "--jobs", 2, game="./market.py", seats=3)
    out, digest = tmp_path / "out", hashlib.sha256(file.read_bytes()).hexdigest()
    assert all(" " in card for card in export(out)[0]["hands"][0])
    assert " is for sale" in croupier("replay", out).stdout
    croupier("publish", out, "--out", published := tmp_path / "cup.jsonl")
    assert digest in croupier("verify", published, code=2).stderr
    (other := tmp_path / "other.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "is not the file" in croupier("verify", published, "--game", other, code=2).stderr
    assert not (tmp_path / "ran").exists()
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert "Verified 6 games" in croupier("verify", published, "--game", file).stdout
    elsewhere = os.environ | {"CROUPIER_CACHE": str(tmp_path / "empty")}
    assert "games FILE.py" in croupier("replay", out, env=elsewhere, code=2).stderr
    file.write_text(file.read_text() + "# Changed.")
    assert "file has changed" in croupier("run", tmp_path / "cup.toml", "--out", out, code=2).stderr


def test_a_deals_file_may_have_cards_of_several_words(tmp_path):
    deck = [f"{colour} {n}" for n in range(1, 11) for colour in ("red", "blue", "jade", "gold")]
    hands = [deck[:6], deck[6:12], deck[12:]]
    (tmp_path / "deals.txt").write_text(" / ".join(", ".join(hand).upper() for hand in hands))
    play(tmp_path, game=str(EXAMPLES / "night_market.py"), deals="deals.txt", rounds=1)
    assert export(tmp_path / "out")[0]["hands"] == hands


def test_a_strangers_bot_cannot_have_a_file_run_as_a_game(tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')"
    bot = write_bot(tmp_path / "bot", source, game="game.py")
    (bot / "game.py").write_text(source)
    (bot / "bot.py").write_text("from croupier_bot import run\nrun(lambda turn: 0)")
    archive = shutil.make_archive(str(tmp_path / "theirs"), "zip", bot)
    for command in (["play", archive], ["check", archive], ["compare", bot, "random", "--sandbox"]):
        assert "add --game" in croupier(*command, code=2).stderr
    play(tmp_path, {"theirs": {"path": "bot"}, "random": house("random")}, rounds=1)
    assert not (tmp_path / "ran").exists()


def test_a_starter_carries_its_games_file_and_searches_in_it(tmp_path):
    file = shutil.copy(EXAMPLES / "night_market.py", tmp_path / "heist.py")
    croupier("new", "python", tmp_path / "friend", "--game", file, "--search")
    file.unlink()
    words = "--against", "random", "--seats", 2, "--rounds", 2, "--move-time", 20, "--out", "../out"
    croupier("play", ".:samples=2", *words, cwd=tmp_path / "friend")
    games = export(tmp_path / "out")
    assert {game["game"] for game in games} == {"night-market"} and not faults_by_bot(games)
    assert "decisions" in croupier("review", tmp_path / "out", "random", "--samples", 2).stdout


@pytest.mark.parametrize(
    ("source", "why"),
    [("x = (", "SyntaxError"), ("x = 1", "must define one subclass"), ("import nowhere", "line 1")],
)
def test_a_file_that_is_no_game_is_refused(tmp_path, source, why):
    (tmp_path / "g.py").write_text(source)
    assert why in croupier("play", "random", "--game", tmp_path / "g.py", code=2).stderr


@pytest.mark.sandbox
def test_a_variant_keeps_its_house_bots_and_its_simulator_in_the_sandbox(tmp_path):
    need_sandbox()
    croupier("new", "python", tmp_path / "mine", "--search")
    bots = {
        "mine": {"path": "mine", "params": {"samples": 2}},
        "planner": house("planner"),
        "searcher": house("searcher", samples=2),
    }
    game, rules = str(EXAMPLES / "suited_runs.py"), {"preset": "scored", "finish_on_two": False}
    play(
        tmp_path,
        bots,
        game=game,
        seats=3,
        rounds=1,
        games=2,
        rules=rules,
        sandbox=True,
        move_time=30,
    )
    assert not faults_by_bot(export(tmp_path / "out"))
    assert (
        "decisions"
        in croupier("review", tmp_path / "out", "planner", "--games", 1, "--samples", 4).stdout
    )


def test_a_house_bot_is_refused_in_a_game_that_it_does_not_know(tmp_path):
    file = write_tournament(
        tmp_path, {"a": house("caller"), "b": house("random")}, game="openspiel:leduc_poker"
    )
    said = croupier("run", file, "--out", tmp_path / "out", code=2).stderr
    assert "`caller` does not know" in said and "random, lowest, highest, searcher." in said


@pytest.mark.slow
def test_the_longest_deals_are_found_replayed_and_named(tmp_path):
    search = [
        sys.executable,
        EXAMPLES / "long_deals.py",
        "deals.txt",
        "--tries",
        "300",
        "--keep",
        "3",
    ]
    subprocess.run(search, cwd=tmp_path, check=True, capture_output=True)
    flips = [int(line.split()[-2]) for line in (tmp_path / "deals.txt").read_text().splitlines()]
    play(tmp_path, game="ledge", deals="deals.txt", rounds=3)
    found = json.loads(croupier("standings", tmp_path / "out", "--details", "--json").stdout)
    assert [each["moves"] for each in found["lengths"]["longest"]] == flips


def test_a_deal_counts_once_however_many_groups_and_rotations_play_it(tmp_path):
    def details(count):
        bots = {f"bot {n}": house("lowest") for n in range(count)}
        (folder := tmp_path / str(count)).mkdir()
        drawn = "---K---Q-KQAJ-----AAJ--J--/----------Q----KQ-J-----KA"
        short = "AAAAKKKKQQQQJJJJ----------/--------------------------"
        (folder / "deals.txt").write_text(f"{drawn}\n{short}\n{short[27:]}/{short[:26]}")
        play(folder, bots, game="ledge", deals="deals.txt", rounds=3)
        return json.loads(croupier("standings", folder / "out", "--details", "--json").stdout)

    few, many = details(2), details(4)
    assert few["lengths"]["drawn"] == [{"match": 1, "number": 1, "moves": 474}]
    assert many["seats"][0]["games"] == 36
    for found in (few, many):
        assert found["seats"][0]["win_high"] - found["seats"][0]["win_low"] > 0.7
