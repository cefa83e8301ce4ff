import copy
import hashlib
import json
import random
import shutil
from dataclasses import replace

import pytest

from referee.engine.records import Record
from tests.support import croupier, house, play, sql
from tournaments.config.tournament import read_tournament
from tournaments.execution.earlier_releases import earlier_hashes
from tournaments.model import proof
from tournaments.model.errors import Failure
from tournaments.model.setup import Limits, Setup
from tournaments.records import verifying
from tournaments.records.publishing import open_evidence
from tournaments.records.verifying import verify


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


def test_a_fault_of_the_wrong_shape_gets_a_message(tmp_path, published):
    for key in ("seat", "kind", "move"):
        for junk in (None, [0], {}, 1.5, True):
            fault = {"seat": 0, "kind": "crash", "move": 0} | {key: junk}
            game = published[1] | {"faults": [fault]}
            assert "line 2" in complaint(tmp_path, [published[0], game])


def test_a_tournament_cut_short_at_a_round_fails_its_commitment(tmp_path, published):
    header = copy.deepcopy(published[0])
    header["setup"]["rounds"], header["stretches"][0]["last_block"] = 3, 9
    assert "does not match its commitment" in complaint(tmp_path, [header, *published[1:73]])


def test_swapped_names_or_another_bot_or_setting_fail_the_commitment(tmp_path, published):
    text = json.dumps(published).replace("planner", "?").replace("lowest", "planner")
    swapped = json.loads(text.replace("?", "lowest"))
    for game in swapped[1:]:
        game["check"] = Record.from_json(game).checksum()
    assert "does not match its commitment" in complaint(tmp_path, swapped)
    for change in (
        lambda header: header["bots"][0].update(source="00"),
        lambda header: header["setup"].update(move_time=9.0),
        lambda header: header["setup"]["limits"].update(memory=1),
    ):
        change((lines := copy.deepcopy(published))[0])
        assert "does not match its commitment" in complaint(tmp_path, lines)


def test_the_commitment_is_what_the_manual_says_and_cannot_pass_for_an_old_one(tmp_path, published):
    header = copy.deepcopy(published[0])
    stretch = header["stretches"][0]
    terms = {"blocks": [1, 12], "bots": header["bots"], "setup": header["setup"]}
    hashed = bytes.fromhex(stretch["secret"]) + json.dumps(terms, sort_keys=True).encode()
    assert hashlib.sha256(hashed).hexdigest() == stretch["commitment"]
    stretch.update(form=1, secret=hashed.hex())
    assert "not of a known form" in complaint(tmp_path, [header])


def test_an_announced_fingerprint_is_checked(finished):
    announced = croupier("verify", finished).stdout.split("Fingerprint:")[1].split()[0]
    croupier("verify", finished, "--fingerprint", announced.upper())
    assert announced in croupier("verify", finished, "--fingerprint", "00", code=1).stderr


def test_every_setting_is_in_the_fingerprint_and_a_later_one_only_when_it_is_used():
    plain = Setup("ledge", 2, 1, {}, ("a", "b"))
    assert len(proof.fixed_form(plain)) == 14  # What the first release hashed.
    changed = [
        Setup.from_keys(**plain.keys() | {key: "other"}) for key in set(plain.keys()) - {"limits"}
    ]
    changed += [replace(plain, limits=Limits(**{key: "other"})) for key in vars(plain.limits)]
    prints = {json.dumps(proof.fixed_form(setup)) for setup in changed}
    assert len(prints) == len(changed) and json.dumps(proof.fixed_form(plain)) not in prints


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE games SET places = '1 1' WHERE id = 3002",
        "UPDATE games SET faulted = '1 0' WHERE id = 3002",
        "UPDATE games SET turns = '1 1' WHERE id = 3002",
        "UPDATE games SET thinking = '-5 0' WHERE id = 3002",
        "UPDATE games SET thinking = '1 2 3' WHERE id = 3002",
        "UPDATE games SET block = 1 WHERE id = 3002",
        """UPDATE games SET faults = '[[[0], "crash", 0, ""]]' WHERE id = 3002""",
        "INSERT INTO bots VALUES (3, 'ghost', '', '')",
        "UPDATE bots SET source = 'other' WHERE id = 0",
    ],
)
def test_any_change_to_what_results_are_read_from_fails(tmp_path, finished, change):
    sql(out := shutil.copytree(finished, tmp_path / "out"), change)
    with pytest.raises(Failure) as caught, open_evidence(out) as evidence:
        verify(evidence)
    assert ("match 3, game 2" if "games" in change else "bot") in str(caught.value)


@pytest.mark.slow
def test_a_bot_that_an_earlier_release_let_change_is_shown_for_good(tmp_path):
    (tmp_path / "bot.py").write_text(source := "from croupier_bot import run\nrun(lambda turn: 0)")
    bots, out = {"mine": {"command": "python3 bot.py"}, "random": house("random")}, tmp_path / "out"
    assert "changed" not in play(tmp_path, bots, rounds=1).stderr
    (tmp_path / "bot.py").write_text(source + "  # better now")
    changed = next(earlier_hashes(read_tournament(tmp_path / "cup.toml").bots[0], ()))[0]
    values = f"(8, 'files', 'mine', '{changed}')"
    sql(out, f"INSERT INTO amendments (after, what, bot, value) VALUES {values}")
    note = "The files of mine changed after 8 games"
    assert play(tmp_path, bots, start_time=30).stdout.count(note) == 1
    assert note in croupier("standings", out).stdout
    assert note in json.loads(croupier("standings", out, "--json").stdout)["amendments"][0]["text"]
    croupier("publish", out, "--out", tmp_path / "p")
    said = croupier("verify", tmp_path / "p").stdout
    assert note in said and "`start_time` was changed to 30" in said
    sql(out, "DELETE FROM amendments")
    croupier("verify", out, "--fingerprint", said.split("Fingerprint:")[1].split()[0], code=1)


def test_an_export_is_told_apart_from_a_published_file(tmp_path, finished):
    (tmp_path / "games.jsonl").write_text(croupier("export", finished).stdout)
    assert "croupier publish" in croupier("verify", tmp_path / "games.jsonl", code=1).stderr


def test_helpers_give_the_same_verdict_and_name_the_first_fault(tmp_path, published, monkeypatch):
    monkeypatch.setattr(verifying, "_GAMES_TOGETHER", 8)

    def verdict(lines, jobs):
        (tmp_path / "cup.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        with open_evidence(tmp_path / "cup.jsonl") as evidence:
            return verify(evidence, jobs)

    assert verdict(published, 2) == verdict(published, 1)
    lines = copy.deepcopy(published[:-1])
    lines[-6]["places"].reverse()
    with pytest.raises(Failure, match="match 23, game 2: its places"):
        verdict(lines, 2)
