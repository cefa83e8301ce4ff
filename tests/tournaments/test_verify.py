import copy
import json
import random
import shutil
import sqlite3

import pytest

from referee.records import Record
from tests.support import ROOT, croupier, export, standings
from tournaments.errors import Failure
from tournaments.publishing import open_evidence
from tournaments.verifying import verify


@pytest.fixture(scope="module")
def published(finished, tmp_path_factory):
    path = tmp_path_factory.mktemp("published") / "cup.jsonl"
    croupier("publish", finished, "--out", path)
    return [json.loads(line) for line in path.read_text().splitlines()]


def complaint(tmp_path, lines):
    path = tmp_path / "changed.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    with pytest.raises(Failure) as caught, open_evidence(path) as evidence:
        verify(evidence)
    return str(caught.value)


def test_the_folder_and_its_published_file_verify_alike(finished, tmp_path):
    croupier("publish", finished, "--out", tmp_path / "cup.jsonl.gz")
    said = croupier("verify", finished).stdout
    assert (
        "Verified 96 games" in said and croupier("verify", tmp_path / "cup.jsonl.gz").stdout == said
    )
    croupier("verify", finished, "--commitment", said.split("Commitment:")[1].split()[0])
    assert "not those given" in croupier("verify", finished, "--commitment", "00", code=1).stderr


def swap_a_card(game):
    game["hands"][0][0], game["hands"][1][0] = game["hands"][1][0], game["hands"][0][0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (swap_a_card, "not what the secret deals"),
        (lambda game: game["moves"][0].update(move="pass"), "is not legal"),
        (lambda game: game["moves"].pop(), "stop before the game's end"),
        (lambda game: game["moves"].append(game["moves"][0]), "after the game's end"),
        (lambda game: game["moves"][0].update(seat=1 - game["moves"][0]["seat"]), "out of turn"),
        (lambda game: game["places"].reverse(), "its places are"),
        (lambda game: game["bots"].reverse(), "seating"),
        (lambda game: game["faults"].append({"seat": 0, "kind": "crash", "move": 999}), "faults"),
    ],
)
def test_a_forgery_fails_even_with_a_fresh_checksum(tmp_path, published, change, words):
    lines = copy.deepcopy(published)
    change(lines[30])
    lines[30]["check"] = Record.from_json(lines[30]).checksum()
    said = complaint(tmp_path, lines)
    assert "match 8, game 2" in said and words in said


def test_any_one_changed_move_names_its_game(tmp_path, published):
    rng = random.Random(3)
    for _ in range(40):
        lines = copy.deepcopy(published[:13])
        game = rng.choice(lines[1:])
        move = rng.choice(game["moves"])
        move["move"] = rng.choice(
            [m for m in ["pass", *game["hands"][move["seat"]]] if m != move["move"]]
        )
        assert f"match {game['match']}, game {game['number']}:" in complaint(tmp_path, lines)


def test_a_missing_or_added_game_or_another_secret_fails(tmp_path, published):
    assert "match 2, game 1 is missing" in complaint(tmp_path, published[:5] + published[6:])
    assert "match 24, game 4 is missing" in complaint(tmp_path, published[:-1])
    assert "not in the schedule" in complaint(tmp_path, [*published, published[1]])
    lines = copy.deepcopy(published)
    lines[0]["stretches"][0]["secret"] = "00" * 32
    assert "does not match its commitment" in complaint(tmp_path, lines)


def test_any_value_of_the_wrong_type_gets_a_message(tmp_path, published):
    for junk in (None, -1, "x", [[]], {"a": 1}, 1.5):
        for key in published[1]:
            if junk != published[1][key]:
                assert complaint(tmp_path, [published[0], published[1] | {key: junk}])
        for key in published[0]["setup"]:
            assert complaint(
                tmp_path, [published[0] | {"setup": published[0]["setup"] | {key: junk}}]
            )
        for key in published[0]["stretches"][0]:
            stretches = [published[0]["stretches"][0] | {key: junk}]
            assert complaint(tmp_path, [published[0] | {"stretches": stretches}])


def test_a_changed_place_in_the_store_fails(tmp_path, finished):
    out = shutil.copytree(finished, tmp_path / "out")
    with sqlite3.connect(out / "tournament.db") as database:
        database.execute("UPDATE games SET places = '1 1' WHERE id = 3002")
    assert "match 3, game 2" in croupier("verify", out, code=1).stderr


def test_an_export_is_told_apart_from_a_published_file(tmp_path, finished):
    (tmp_path / "games.jsonl").write_text(croupier("export", finished).stdout)
    assert "croupier publish" in croupier("verify", tmp_path / "games.jsonl", code=1).stderr


def test_data_in_format_1_still_opens_whole(tmp_path):
    formats = ROOT / "tests" / "formats"
    out = shutil.copytree(formats / "store-1", tmp_path / "out")
    assert (
        croupier("verify", out).stdout == croupier("verify", formats / "published-1.jsonl").stdout
    )
    lines = (formats / "published-1.jsonl").read_text().splitlines()
    assert export(out) == [json.loads(line) for line in lines[1:]]
    assert (
        standings(out)["crasher"]["faults"]
        and "giving up" in croupier("logs", out, "crasher").stdout
    )
