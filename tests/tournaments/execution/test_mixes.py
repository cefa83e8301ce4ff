"""Answers that give a probability for each move."""

import json
from collections import Counter
from statistics import fmean, stdev

import pytest

from benchmarks.luck import exploited
from croupier.v1 import referee_pb2 as pb
from croupier_bot import new_turn
from croupier_bot.stream import fill_answer
from referee.dispatch.answers import Illegal, chosen_mix
from referee.engine.mixes import drawn
from referee.engine.records import Record
from referee.simulation import moves_of
from tests.support import croupier, export, faults_by_bot, house, play, verified, write_bot
from tournaments.bots.transports.json_lines import read_answer
from tournaments.model.errors import Failure

TURN = new_turn("As Kd", "", "check", "raise 200..900")
MIXER = """
from croupier_bot import run
run(lambda turn: {turn.moves[0]: 0.25, len(turn.moves) - 1: 0.75})
"""


def read(choice):
    fill_answer(answer := pb.Answer(), TURN, choice)
    if answer.problem:
        raise Illegal(answer.problem)
    return chosen_mix(answer, moves_of(TURN.message))


def test_any_form_of_answer_may_be_a_key():
    mix = {0: 0.1, "CALL": 0.1, TURN.moves[1]: 0.2, "raise 200": 0.1, (1, 900): 0.5, "fold": 0}
    assert read(mix) == pytest.approx({"check": 0.2, "raise 200": 0.3, "raise 900": 0.5})
    answer = read_answer('{"mix": {"0": 0.33, "raise 300": 0.66}, "note": "why"}', TURN.message)
    assert chosen_mix(answer, moves_of(TURN.message))["check"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("mix", "words"),
    [
        ({"check": 1.2, "raise": -0.2}, "probability of -0.2"),
        ({"check": 0.5}, "add up to 0.5"),
        ({"check": float("nan")}, "probability of nan"),
        ({"check": "1"}, "probability of '1'"),
        ({"fold": 1}, "'fold', which is not a legal move"),
        ({"raise 901": 1}, "'raise 901', which is not a legal move"),
        ({}, "no legal move"),
    ],
)
def test_an_unsound_mix_is_an_illegal_answer_that_says_why(mix, words):
    with pytest.raises(Illegal, match=words):
        read(mix)


def test_the_referee_trusts_no_client_with_the_numbers():
    with pytest.raises(Illegal, match="probability of -1"):
        chosen_mix(pb.Answer(mix={"check": 2, "raise": -1}), moves_of(TURN.message))


def test_draws_follow_the_probabilities():
    found = Counter(drawn({"b": 0.1, "a": 0.6, "c": 0.3}, b"s", str(n)) for n in range(20_000))
    assert [found[text] / 20_000 for text in "abc"] == pytest.approx([0.6, 0.1, 0.3], abs=0.02)


@pytest.mark.parametrize(
    ("game", "seats"), [("thirteen", 2), ("holdem", 2), ("spades", 4), ("openspiel:goofspiel", 2)]
)
def test_a_drawn_move_is_recorded_shown_and_verified(tmp_path, game, seats):
    write_bot(tmp_path / "bot", MIXER)
    play(
        tmp_path,
        {"mixer": {"path": "bot"}, "low": house("lowest")},
        game=game,
        seats=seats,
        games=2,
    )
    games, out = export(tmp_path / "out"), tmp_path / "out"
    assert not faults_by_bot(games) and verified(out).games == len(games)
    chances = {(g["bots"][move.seat], move.probability) for g in games for move in g["moves"]}
    assert chances - {("mixer", 1)} == {("mixer", 0.25), ("mixer", 0.75), ("low", None)}
    assert "(drawn from " in croupier("replay", out, 1, 1, "--all").stdout
    assert "(drawn from " not in croupier("replay", out, 1, 1).stdout

    croupier("publish", out, "--out", file := tmp_path / "cup.jsonl")
    header, *lines = map(json.loads, file.read_text().splitlines())
    line, move = next((g, m) for g in lines for m in g["moves"] if m.get("probability") == 0.75)
    move["mix"] = {text: 1e-9 if text == move["move"] else 1.0 for text in move["mix"]}
    move["probability"], line["check"] = 1e-9, ""
    line["check"] = Record.from_json(line).checksum()
    file.write_text("".join(f"{json.dumps(each)}\n" for each in (header, *lines)))
    with pytest.raises(Failure, match="not what the secret draws"):
        verified(file)


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 3])
def test_a_bot_that_states_its_mixes_to_exploit_the_luck_gains_nothing(seats):
    luck, _, error = exploited(seats, 3000, mixing=True)
    assert abs(luck) < 4 * error


@pytest.mark.slow
def test_the_luck_of_the_draws_is_taken_out(tmp_path):
    bots, rules = {"random": house("random"), "caller": house("caller")}, {"preset": "acpc-limit"}
    play(tmp_path, bots, game="holdem", rules=rules, games=20, rounds=15)
    mine = [(game, game["bots"].index("random")) for game in export(tmp_path / "out")]
    raw, luck = ([game[key][seat] for game, seat in mine] for key in ("scores", "luck"))
    assert stdev(r - each for r, each in zip(raw, luck, strict=True)) < stdev(raw) / 4
    assert abs(fmean(luck)) < 4 * stdev(luck) / len(luck) ** 0.5
