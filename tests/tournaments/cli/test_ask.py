import json

import pytest

from tests.support import croupier, write_bot

POSITION = ("--hand", "3s 4d 5c 2h", "--pile", "4h")


def test_a_chosen_position_is_put_to_a_bot_and_can_be_kept_in_a_file(tmp_path):
    source = "from croupier_bot import run\nrun(lambda turn: turn.seed % len(turn.moves))"
    bot, file = write_bot(tmp_path / "mine", source), tmp_path / "turn.json"
    turn = json.loads(croupier("ask", bot, *POSITION, "--json").stdout)
    assert [move["text"] for move in turn["moves"]] == ["pass", "5c", "2h"]
    file.write_text(json.dumps(turn | {"seed": 2}, indent=2).replace("\n", "\r\n"), "utf-8-sig")
    assert croupier("ask", bot, "--turn", file).stdout.endswith("mine answers: 2h\n")
    typed = ("--hand", "3♠, 4D, 5c, 2H", "--pile", "4♥")
    assert croupier("ask", "lowest", *typed).stdout.endswith("lowest answers: 5c\n")


def test_a_raise_is_answered_with_its_amount_and_a_case_can_be_asked(tmp_path):
    said = croupier("ask", "raiser", "--game", "holdem", "--hand", "As Ad", "--after", "Raise 300")
    assert said.stdout.endswith("answers: raise 500\n")
    (line,) = croupier("games", "spades", "--cases", 1).stdout.splitlines()
    (tmp_path / "case.json").write_text(line)
    first = json.loads(line)["turn"]["moves"][0]["text"]
    assert croupier("ask", "lowest", "--turn", tmp_path / "case.json").stdout.endswith(
        f" {first}\n"
    )


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ([], "give one turn"),
        (["--hand", "3s 3s"], "cannot be set up: 3s is given more often"),
        (["--hand", "3x"], "'3x' is not a card"),
        (["--pile", "3s", "--turn", "list.json"], "go with --hand"),
        (["--turn", "list.json"], "not one turn in JSON"),
        (["--turn", "empty.json"], "needs some `moves`"),
    ],
)
def test_a_bad_question_is_refused_with_the_reason(tmp_path, words, why):
    (tmp_path / "list.json").write_text("[1]")
    (tmp_path / "empty.json").write_text("{}")
    assert why in croupier("ask", "lowest", *words, code=2, cwd=tmp_path).stderr
