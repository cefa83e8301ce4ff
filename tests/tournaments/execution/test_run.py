import csv
import io
import json
import os
import pty
import re
import socket
import subprocess
from collections import Counter

import pytest

from tests.support import (
    CROUPIER,
    ROOT,
    bad,
    croupier,
    export,
    faults_by_bot,
    house,
    play,
    standings,
    write_tournament,
)


@pytest.mark.slow
def test_the_published_ledge_deals_give_their_flips_and_results(tmp_path):
    croupier("run", ROOT / "examples" / "ledge.toml", "--out", tmp_path)
    results = [(len(game["moves"]), game["places"]) for game in export(tmp_path)]
    published = [(4791, [1, 2]), (5789, [1, 2]), (8344, [2, 1]), (474, [1, 1])]
    assert results == [result for result in published for _rotation in range(2)]
    claims = [
        croupier("replay", tmp_path, match).stdout.count(" claims ") for match in (1, 3, 5, 7)
    ]
    assert claims == [670, 804, 1164, 66]


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.slow
def test_the_house_bots_rank_as_promised(tmp_path, seats):
    order = ["planner", "shedder", "lowest", "random"]
    play(tmp_path, {name: house(name) for name in reversed(order)}, seats=seats, rounds=25)
    rows = standings(tmp_path / "out")
    assert list(rows) == order
    assert all(row["better_than_next"] > 0.95 for row in list(rows.values())[:3])
    assert sum(row["elo"] for row in rows.values()) == pytest.approx(6000, abs=0.1)


@pytest.mark.slow
def test_every_house_bot_plays_ledge_at_a_full_table(tmp_path):
    names = ["random", "lowest", "shedder", "planner", "searcher"]
    play(tmp_path, {name: house(name) for name in names}, game="ledge", seats=5, rounds=1)
    games = export(tmp_path / "out")
    assert len(games) == 5 and not faults_by_bot(games)


def test_an_export_is_ordered_and_each_block_rotates_the_same_deals(finished):
    games = export(finished)
    assert [(g["match"], g["number"]) for g in games] == [
        (m, n) for m in range(1, 25) for n in (1, 2, 3, 4)
    ]
    assert set(games[0]) >= {
        "match",
        "block",
        "number",
        "game",
        "bots",
        "hands",
        "moves",
        "places",
        "faults",
    }
    first, second = games[0], games[4]
    assert (first["hands"], first["bots"]) == (second["hands"], second["bots"][::-1])
    assert set(Counter(json.dumps(game["hands"]) for game in games).values()) == {2}


@pytest.mark.slow
def test_the_games_do_not_depend_on_jobs_or_referees(tmp_path, finished):
    for name, options in {"one": ["--jobs", 1], "many": ["--jobs", 4, "--referees", 2]}.items():
        croupier("run", finished.parent / "cup.toml", "--out", tmp_path / name, *options)
        assert export(tmp_path / name) == export(finished)


@pytest.mark.slow
def test_without_a_seed_each_run_has_fresh_deals(tmp_path):
    for name in "ab":
        play(tmp_path / name, seed=None, rounds=1, games=1)
    assert export(tmp_path / "a" / "out")[0]["hands"] != export(tmp_path / "b" / "out")[0]["hands"]


def test_no_process_meets_a_deal_twice(tmp_path):
    bots = {
        "spy": bad("remembering", tmp_path),
        "lowest": house("lowest"),
        "random": house("random"),
    }
    play(tmp_path, bots, rounds=6)
    deal_of = {
        " ".join(h): json.dumps(g["hands"]) for g in export(tmp_path / "out") for h in g["hands"]
    }
    met = [
        [deal_of.get(hand) for hand in f.read_text().splitlines()] for f in tmp_path.glob("*.seen")
    ]
    assert sum(deal is not None for deals in met for deal in deals) == 96
    assert all(len(set(deals)) == len(deals) for deals in met)


def test_a_bot_is_given_no_secret_and_no_token_but_its_own(tmp_path):
    bots = {name: bad("lingering", "shows-environment") for name in "ab"}
    file = write_tournament(tmp_path, bots, seed="open sesame")
    outer = os.environ | {"CROUPIER_ENTRANT_TOKEN": "the-hosts-own"}
    secret = re.search(
        "Secret: (.*)", croupier("run", file, "--out", tmp_path / "o", env=outer).stderr
    )[1]
    logs = [croupier("logs", tmp_path / "o", name).stdout for name in "ab"]
    tokens = [re.findall(r"'CROUPIER_TOKEN': '(\w+)'", log) for log in logs]
    assert len({*tokens[0], *tokens[1]}) == 4
    for log, others in zip(logs, reversed(tokens), strict=True):
        assert not any(word in log for word in (secret, "open sesame", "the-hosts-own", *others))


def test_local_bots_ignore_proxy_variables_and_the_terminal_stays_quiet(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        proxy = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        env = os.environ | dict.fromkeys(("http_proxy", "https_proxy", "grpc_proxy"), proxy)
        done = croupier("run", write_tournament(tmp_path), "--out", tmp_path / "out", env=env)
    assert not faults_by_bot(export(tmp_path / "out"))
    expected = r"Thirteen, |Commitment|\d+/16 games|Played |Secret: "
    assert all(re.match(expected, line) for line in done.stderr.splitlines()), done.stderr


def test_a_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = ("--listen", f"127.0.0.1:{taken.getsockname()[1]}")
        done = croupier("run", write_tournament(tmp_path), "--out", tmp_path / "o", *listen, code=2)
    assert "in use" in done.stderr


@pytest.mark.slow
def test_a_terminal_gets_a_bar_with_rate_and_time_left(tmp_path):
    ours, theirs = pty.openpty()
    words = ["run", write_tournament(tmp_path, rounds=60), "--out", tmp_path / "out"]
    with subprocess.Popen([*CROUPIER, *words], stdout=theirs, stderr=theirs):
        shown = b""
        while b"95% interval" not in shown:
            shown += os.read(ours, 4096)
    assert re.search(r"━.* [\d,]+/480 games, [\d.,]+ games/s, \d+:\d\d left", shown.decode())


@pytest.mark.slow
def test_names_stay_text_on_a_terminal_and_in_csv(tmp_path):
    names = ["=cmd|' /C calc'!A0", "../Tiến <b>lên</b>", "-two words"]
    done = play(tmp_path, {name: bad("lingering", "shows-environment") for name in names}, rounds=1)
    assert all(name in done.stdout for name in names) and set(standings(tmp_path / "out")) == set(
        names
    )
    assert {path.name for path in tmp_path.rglob("*")} == {"cup.toml", "out", "tournament.db"}
    sheet = croupier("standings", tmp_path / "out", "--csv").stdout
    rows = csv.DictReader(io.StringIO(sheet.removeprefix("\ufeff")))
    assert {row["bot"] for row in rows} == {f"'{names[0]}", names[1], f"'{names[2]}"}
    assert "CROUPIER_ADDRESS" in croupier("logs", tmp_path / "out", names[1]).stdout


def test_a_replay_shows_only_what_its_viewer_saw(finished):
    game = export(finished)[0]
    played = {card for move in game["moves"] for card in move["move"].split()}
    loser = game["places"].index(2)
    kept = set(game["hands"][loser]) - played

    def shown(*view):
        return kept & set(croupier("replay", finished, 1, 1, *view).stdout.split())

    assert kept and not shown() and not shown("--seat", 1 - loser)
    assert shown("--seat", game["bots"][loser]) == shown("--all") == kept
    assert "no such match" in croupier("replay", finished, 99, code=2).stderr


def test_an_export_can_be_cut_short_by_a_pipe(finished):
    command = f"{' '.join(CROUPIER)} export {finished} | head -1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (json.loads(done.stdout)["match"], done.stderr) == (1, "")
