import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections import defaultdict

import pytest

from tests.support import (
    ROOT,
    croupier,
    export,
    faults_by_bot,
    house,
    play,
    start,
    verified,
    write_bot,
    write_tournament,
)

pytestmark = pytest.mark.slow

TELLING = """from croupier_bot import Bot, run
class Telling(Bot):
    def choose(self, turn):
        print("holding", *turn.hand, end="")
        return turn.moves[-1]
    def game_over(self, end):
        print("placed", *end.places)
run(Telling)
"""
TELLING_ON_STDIO = """import json, sys
print("hear ends", flush=True)
for line in sys.stdin:
    if not (turn := json.loads(line)).get("end"):
        print("holding", *turn["piles"][turn["seat"]]["cards"], file=sys.stderr)
        print(len(turn["moves"]) - 1, flush=True)
"""
ECHO = "from croupier_bot import params, run\nprint(dict(params))\nrun(lambda turn: 0)\n"


def turns(out, *options):
    return list(map(json.loads, croupier("export", out, "--turns", *options).stdout.splitlines()))


@pytest.mark.parametrize(("source", "protocol"), [(TELLING, "grpc"), (TELLING_ON_STDIO, "stdio")])
def test_every_line_is_tagged_with_the_move_at_which_it_was_printed(tmp_path, source, protocol):
    write_bot(tmp_path / "mine", source, protocol=protocol)
    play(tmp_path, {"mine": {"path": "mine"}, "random": house("random")}, rounds=20)
    out = tmp_path / "out"
    expected = [
        f"[{t['match']} {t['number']} {t['move']}] holding "
        + " ".join(t["turn"]["piles"][t["seat"]]["cards"])
        for t in turns(out, "--bot", "mine")
    ]
    lines = croupier("logs", out, "mine", "--tags").stdout.splitlines()
    assert [line for line in lines if " end] " not in line] == expected
    ends = [
        f"[{g['match']} {g['number']} end] placed {g['places'][0]} {g['places'][1]}"
        for g in export(out)
    ]
    assert [line for line in lines if " end] " in line] == ends * (protocol == "grpc")
    assert "\\x1e" not in croupier("logs", out, "mine").stdout
    match, game, move = re.findall(r"\d+", expected[50])[:3]
    only = croupier("logs", out, "mine", "--match", match, "--game", game, "--move", move)
    assert only.stdout == expected[50] + "\n"
    said = expected[50].partition("] ")[2]
    assert re.search(
        rf" {move}  mine .*\n(      \w.*\n)*      > {said}\n",
        croupier("replay", out, match, game, "--seat", "mine").stdout,
    )
    for viewer in ([], ["--seat", "random"], ["--all"]):
        assert "holding" not in croupier("replay", out, match, game, *viewer).stdout


def test_exported_turns_are_the_bots_own_choices_with_their_outcomes(tmp_path):
    write_bot(tmp_path / "frail", "from croupier_bot import run\nrun(lambda t: 9 * len(t.pile))\n")
    bots = {"frail": {"path": "frail"}, "random": house("random")}
    play(tmp_path, bots, game="holdem", rounds=4, games=5)
    games, by_game = export(tmp_path / "out"), defaultdict(list)
    for each in turns(tmp_path / "out"):
        by_game[each["match"], each["number"]].append(each)
        offered = each["turn"]["moves"][each["choice"]]["text"]
        assert each["text"] == offered + f" {each['amount']}" * bool(each["amount"])
        assert not each["turn"]["piles"][1 - each["seat"]]["cards"]
    for game in games:
        stood_in = {f.seat: f.move for f in game["faults"]}
        own = [m.move for n, m in enumerate(game["moves"]) if n < stood_in.get(m.seat, 999)]
        found = by_game[game["match"], game["number"]]
        assert [each["text"] for each in found] == own
        assert all(each["score"] == game["scores"][each["seat"]] for each in found)
    assert faults_by_bot(games) and any(t["amount"] for its in by_game.values() for t in its)


def test_parameters_come_from_bot_toml_then_the_file_then_the_entry(tmp_path):
    folder = write_bot(tmp_path / "mine", ECHO)
    with (folder / "bot.toml").open("a") as file:
        file.write('[params]\na = 1\nb = { value = 1, min = 0, max = 2.0 }\nc = "1"\n')
    bots = {"one": {"path": "mine"}, "two": {"path": "mine", "params": {"A": 3}}}
    play(tmp_path, bots, params={"a": 2})
    for name, a in (("one", 2), ("two", 3)):
        assert str({"a": a, "b": 1.0, "c": "1"}) in croupier("logs", tmp_path / "out", name).stdout
    changed = write_tournament(tmp_path, bots, params={"a": 4})
    assert (
        "different tournament" in croupier("run", changed, "--out", tmp_path / "out", code=2).stderr
    )
    said = croupier("compare", "mine:a=5,c=7", "mine", "--out", "c", code=1, cwd=tmp_path).stdout
    assert said.startswith("mine:a=5,c=7 is not better than mine")
    assert "{'a': 5, 'b': 1.0, 'c': '7'}" in croupier("logs", tmp_path / "c", "mine:a=5,c=7").stdout
    for typed, words in (
        ("mine:aa=1", "Did you mean 'a'"),
        ("mine:a=x", "a number"),
        ("lowest:a=1", "house"),
    ):
        assert words in croupier("check", typed, code=2, cwd=tmp_path).stderr


def test_a_gauntlets_challengers_get_the_same_deals_and_no_process_meets_one_twice(tmp_path):
    source = """from croupier_bot import run
seen = set()
def choose(turn):
    for event in turn.events:
        if event.kind == "deal" and event.cards:
            assert tuple(event.cards) not in seen
            seen.add(tuple(event.cards))
    return 0
run(choose)
"""
    write_bot(tmp_path / "keen", source)
    bots = {name: house("shedder") for name in ("a", "b", "other")} | {"keen": {"path": "keen"}}
    play(tmp_path, bots, challengers=["a", "b"], rounds=3)
    games = export(tmp_path / "out")
    a, b = ([(g["hands"], g["moves"]) for g in games if name in g["bots"]] for name in "ab")
    assert a == b and len(a) == 48 and not faults_by_bot(games)
    assert verified(tmp_path / "out").games == 96


BLUNDERER = """from croupier_bot import run
from tournaments.house.registry import planner
def choose(turn):
    if {}:
        print("blunder")
        return {}
    return planner(turn)
run(choose)
"""


@pytest.mark.parametrize(
    ("game", "when", "move"),
    [
        ("thirteen", "turn.pile and len(turn.moves[-1].cards) == len(turn.hand)", "0"),
        (
            "holdem",
            # All in with no pair on the river, against a rival who has shown strength.
            "len({card[0] for card in turn.hand + turn.pile}) == 7 and turn.counter('pot') > 400"
            " and turn.moves[-1].HasField('range')",
            "turn.moves[-1], turn.moves[-1].range.most",
        ),
        ("spades", "turn.moves[-1].kind == 'nil' and 'As' in turn.hand", "'bid 0'"),
    ],
    ids=["thirteen", "holdem", "spades"],
)
def test_planted_blunders_come_out_on_top_of_a_review(tmp_path, game, when, move):
    write_bot(tmp_path / "mine", BLUNDERER.format(when, move))
    size = {
        "thirteen": {"rounds": 12},
        "holdem": {"rounds": 5},
        "spades": {"rounds": 2, "seats": 4, "games": 2},
    }
    play(tmp_path, {"mine": {"path": "mine"}, "planner": house("planner")}, game=game, **size[game])
    lines = croupier("logs", tmp_path / "out", "mine", "--tags").stdout.splitlines()
    planted = {tuple(map(int, re.findall(r"\d+", line))) for line in lines}
    options = ("--samples", 4, "--top", 2, "--games", 200)
    found = json.loads(croupier("review", tmp_path / "out", "mine", *options, "--json").stdout)
    top = found["costliest"][0]
    assert (top["match"], top["number"], top["move"]) in planted and top["cost"] > top["error"]
    assert top["better"] != top["played"]
    assert sum(kind["decisions"] for kind in found["kinds"]) == found["decisions"]


def test_a_reviews_commands_run_and_a_game_with_no_choices_has_nothing_to_review(tmp_path):
    croupier(
        "play",
        "random",
        "--against",
        "planner",
        "--seats",
        2,
        "--rounds",
        1,
        "--seed",
        1,
        "--out",
        tmp_path / "a",
    )
    said = croupier("review", tmp_path / "a", "random", "--top", 1).stdout
    replay, ask = (croupier(*shlex.split(e)).stdout for e in re.findall("croupier (.*)", said))
    assert (
        "as random saw it" in replay
        and f"Recorded: {re.search(r'It played (.*)[.] B', said)[1]}" in ask
    )
    play(tmp_path, game="ledge", rounds=1)
    assert "never had a choice" in croupier("review", tmp_path / "out", "lowest").stdout
    assert "Did you mean 'lowest'" in croupier("review", tmp_path / "out", "lowst", code=2).stderr


NOISY = """import random
from croupier_bot import params, run
run(lambda turn: random.Random(f"{turn.seed} {params['salt']}").randrange(len(turn.moves)))
"""


def test_tune_resumes_and_does_not_report_the_winners_luck_as_a_gain(tmp_path):
    write_bot(tmp_path / "noisy", NOISY)
    words = ["tune", tmp_path / "noisy:salt=0", "--range", "salt=0..1000", "--against", "random"]
    words += ["--games", 1, "--confirm", 400, "--seed", 1, "--trials", 5, "--json"]
    with start(*words, "--out", tmp_path / "kept") as first:
        next(line for line in first.stdout if line.startswith("Trial 2/5: salt"))
        first.send_signal(signal.SIGINT)
        assert "same command to resume" in first.communicate()[0]
    second = croupier(*words, "--out", tmp_path / "kept")
    found = json.loads(second.stdout)
    assert "Resuming" in second.stderr and "Trial 1/5" not in second.stderr
    # No setting is better, so a gain of four standard errors would be the trials' luck.
    assert found["trials"] == 5 and abs(found["gain"]) <= found["high"] - found["low"]
    assert (
        "other files" in croupier(*words, "--seats", 3, "--out", tmp_path / "kept", code=2).stderr
    )


def test_a_search_that_was_kept_in_format_1_goes_on(tmp_path):
    kept = shutil.copytree(ROOT / "tests" / "formats" / "tuning-1", tmp_path / "kept")
    words = ["tune", kept / "noisy:salt=0", "--range", "salt=0..1000", "--against", "random"]
    words += ["--seats", 2, "--games", 1, "--confirm", 40, "--seed", 1, "--trials", 2]
    said = croupier(*words, "--out", kept)
    assert "Resuming: 2 trials" in said.stderr and "None of 2 settings" in said.stdout


@pytest.mark.parametrize("game", ["hearts", "holdem", "ledge"])
def test_the_searching_starter_plays_every_game(tmp_path, game):
    croupier("new", "python", tmp_path / "mine", "--search", "--game", game)
    bots = {"mine": {"path": "mine", "params": {"samples": 1}}, "random": house("random")}
    bots |= {"a": house("searcher", samples=1), "b": house("lowest")} if game == "hearts" else {}
    play(tmp_path, bots, game=game, rounds=1, games=2, seats=None, move_time=20, duplicate=False)
    assert not faults_by_bot(export(tmp_path / "out"))


def test_the_learning_example_soon_beats_lowest(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "learner", tmp_path / "learner")
    subprocess.run([sys.executable, folder / "train.py", "300000"], check=True)
    croupier("compare", folder, "lowest", "--seats", 4, "--seed", 1, "--elo1", 60)
