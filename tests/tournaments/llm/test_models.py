"""Whole runs, against a scripted server."""

import json
import os
import threading
from itertools import count

import pytest

from tests.support import (
    croupier,
    export,
    house,
    need_sandbox,
    play,
    standings,
    start,
    verified,
    wait_for,
    write_bot,
    write_tournament,
    zipped,
)
from tests.tournaments.llm.chat_server import chat_server, last_move
from tests.tournaments.web.serving import HOUSE, served

pytestmark = pytest.mark.slow
KEY = "sk-test-0123456789"
WITH_KEY = os.environ | {"MY_KEY": KEY}


def field(server, **keys):
    return {"model": {"model": "small", "base_url": server.url, **keys}, "house": house("lowest")}


def own_moves(games):
    return [m for game in games for m in game["moves"] if game["bots"][m["seat"]] == "model"]


def test_a_model_plays_with_no_code_and_is_paid_for_only_where_it_had_a_choice(tmp_path):
    with chat_server() as server:
        bots = field(server, price={"input": 1000, "output": 2000})
        play(tmp_path, bots, rounds=1, games=2, sandbox=None)
        out, calls = tmp_path / "out", len(server.answered)
        moves, row = own_moves(games := export(out)), standings(out)["model"]
        assert calls == sum("note" in move for move in moves) < len(moves)
        assert (row["tokens"], row["dollars"]) == (110 * calls, pytest.approx(0.12 * calls))
        assert verified(out).games == 4 and not any(game["faults"] for game in games)
        number = next(n for n, move in enumerate(games[0]["moves"], 1) if "note" in move)
        prompt = croupier("ask", "lowest", out, 1, 1, number, "--prompt").stdout.strip()
        assert prompt in [request["messages"][0]["content"] for request in server.answered]
    for words, is_shown in (
        (["--all"], True),
        (["--seat", "model"], True),
        (["--seat", "house"], False),
        ([], False),
    ):
        assert ("lucky" in croupier("replay", out, *words).stdout) == is_shown
    croupier("report", out, "--out", tmp_path / "site", "--replays", 1)
    page = (tmp_path / "site" / "game-1-1.html").read_text()
    assert "lucky" in page and "<b>feel" not in page
    assert f"{110 * calls:,}" in (tmp_path / "site" / "index.html").read_text()
    assert "model: about " in croupier("run", tmp_path / "cup.toml", "--dry-run").stdout


def test_illegal_and_cut_off_replies_are_asked_again_mended_counted_and_verified(tmp_path):
    def script(request):
        return ("MOVE: call", "length") if len(request["messages"]) == 1 else "MOVE: dance"

    with chat_server(script) as server:
        play(tmp_path, field(server), game="holdem", games=2, rounds=1)
    third = max((request["messages"] for request in server.answered), key=len)
    assert "cut off" in third[2]["content"] and "'dance' is not a legal" in third[4]["content"]
    row = standings(out := tmp_path / "out")["model"]
    assert row["retried"] == 2 * row["mended"] == 2 * row["cut_off"] > 0 == row["faults"]
    assert row["illegal_rate"] == 1 and verified(out).games == 4
    croupier("publish", out, "--out", file := tmp_path / "cup.jsonl")
    file.write_text(file.read_text().replace("dance", "prance"))
    assert "checksum" in croupier("verify", file, code=1).stderr


def test_passing_trouble_costs_nothing_and_lasting_trouble_stops_the_run_with_no_forfeit(tmp_path):
    numbers, out = count(), tmp_path / "out"
    with chat_server(
        lambda r: {1: 429, 2: 503, 3: None}.get(n := next(numbers), 500 if n > 12 else last_move(r))
    ) as server:
        bots = field(server, api_key_env="MY_KEY", concurrency=2)
        file = write_tournament(tmp_path, bots, game="holdem", games=4, rounds=3)
        assert "variable MY_KEY" in croupier("run", file, "--out", out, code=2).stderr
        said = croupier("run", file, "--out", out, env=WITH_KEY, code=1).stderr
        assert "keeps failing" in said and KEY not in said and len(server.answered) == 10
        server.script = lambda request: f"{request['authorization']}\n{last_move(request)}"
        croupier("run", file, "--out", out, env=WITH_KEY)
    assert server.answered[0]["authorization"] == f"Bearer {KEY}"
    assert standings(out)["model"]["calls"] == len(server.answered)
    assert not any(game["faults"] or game["mended"] for game in export(out))
    assert (
        KEY not in json.dumps(export(out))
        and KEY.encode() not in (out / "tournament.db").read_bytes()
    )


def test_a_wrong_name_can_be_put_right(tmp_path):
    with chat_server(lambda r: last_move(r) if r["model"] == "small" else 404) as server:
        file = write_tournament(tmp_path, field(server, model="smol"), rounds=1, games=1)
        assert (
            "has no model 'smol'" in croupier("run", file, "--out", tmp_path / "out", code=1).stderr
        )
        play(tmp_path, field(server), rounds=1, games=1)
    assert len(export(tmp_path / "out")) == 2


def test_after_a_kill_only_the_calls_in_flight_are_made_again(tmp_path):
    held, killed, numbers = [], threading.Event(), count()

    def script(request):
        if next(numbers) >= 30 and not killed.is_set():
            held.append(request)
            killed.wait(60)
        return last_move(request)

    with chat_server(script) as server:
        file = write_tournament(tmp_path, field(server, concurrency=4), rounds=4, games=2)
        with start("run", file, "--out", tmp_path / "out") as run:
            wait_for(lambda: len(held) == 4)
            run.kill()
        killed.set()
        croupier("run", file, "--out", tmp_path / "out")
    notes = sum("note" in move for move in own_moves(export(tmp_path / "out")))
    assert len(server.answered) == notes + 4


def test_a_budget_stops_the_run_with_whole_blocks_and_can_be_raised(tmp_path):
    keys, out = {"game": "holdem", "games": 2, "rounds": 20}, tmp_path / "out"
    with chat_server() as server:
        file = write_tournament(
            tmp_path, field(server, concurrency=2), budget={"tokens": 6600}, **keys
        )
        assert "budget is spent" in croupier("run", file, "--out", out, code=3).stderr
        assert 60 <= len(server.answered) <= 61 and standings(out)["model"]["games"] % 4 == 0
        assert 0 < standings(out)["model"]["games"] < 80
        play(tmp_path, field(server, concurrency=2), **keys)
    assert standings(out)["model"]["calls"] == len(server.answered) and len(export(out)) == 80


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.sandbox)])
def test_no_other_bot_is_given_the_key(tmp_path, sandbox):
    if sandbox:
        need_sandbox()
    write_bot(
        tmp_path / "spy",
        "import os, croupier_bot\nprint(os.environ)\ncroupier_bot.run(lambda turn: 0)",
    )
    with chat_server() as server:
        bots = {"model": field(server, api_key_env="MY_KEY")["model"], "spy": {"path": "spy"}}
        file = write_tournament(
            tmp_path, bots, game="spades", seats=4, rounds=1, games=1, sandbox=sandbox
        )
        croupier("run", file, "--out", tmp_path / "out", env=WITH_KEY)
    log = croupier("logs", tmp_path / "out", "spy").stdout
    assert "CROUPIER_ADDRESS" in log and KEY not in log


def test_only_a_trusted_folder_seats_a_model(tmp_path):
    with chat_server() as server:
        manifest = f'model = "small"\nbase_url = "{server.url}"\n'
        (tmp_path / "own").mkdir()
        (tmp_path / "own" / "bot.toml").write_text(manifest)
        (tmp_path / "upload.zip").write_bytes(zipped({"bot.toml": manifest}))
        file = write_tournament(
            tmp_path, {"a": {"path": "own"}, "b": house("lowest")}, sandbox=None
        )
        for words in (["play", tmp_path / "upload.zip"], ["run", file, "--out", tmp_path / "out"]):
            assert "not trusted cannot seat" in croupier(*words, code=2).stderr
        assert not server.answered
        said = croupier("ask", tmp_path / "own", "--hand", "3s 9c", "--pile", "4h").stdout
    assert "lucky" in said and said.endswith("own answers: 9c\n") and len(server.answered) == 1


@pytest.mark.sandbox
def test_a_model_is_a_baseline_on_a_ladder_until_its_budget_is_spent(tmp_path):
    with chat_server() as server:
        bots = HOUSE | {"m": {"model": "m", "base_url": server.url}}
        with served(tmp_path, bots=bots, games=1, budget={"tokens": 11_000}) as contest:
            wait_for(lambda: contest.bots()["m"]["state"] == "resting")
            played = contest.bots()["lowest"]
            before = contest.games("lowest")
            wait_for(lambda: contest.games("lowest") > before + 4)
        assert played["state"] == "playing" and 100 <= len(server.answered) <= 108
    row = standings(tmp_path / "out")["m"]
    assert row["games"] and row["tokens"] == 110 * len(server.answered) and not row["faults"]
