import pytest

from croupier.v1 import referee_pb2 as pb
from croupier_bot import new_turn
from referee.game import Position
from referee.games import registry
from referee.positions import chosen_turn
from referee.protocol.encoder import Extras
from referee.ruleset import Ruleset
from tournaments.llm.prompts import Unreadable, prompt_for, read_reply

MOVES = new_turn("", "", "fold", "call", "raise 200..2000", "9s Ts Js").moves


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("It is cheap.\nMOVE: call", (1, None)),
        ("**MOVE:** `Call`.", (1, None)),
        ("**Move: raise to $1,000**\n\nGood luck!", (2, 1000)),
        ("<think>MOVE: fold?\nMOVE: fold</think>I will call. MOVE: call", (1, None)),
        ("```\nMOVE:\nJ♠, 10♠, 9♠\n```", (3, None)),
        ("MOVE: call\r\nSo:\r\nMOVE: call\r\n", (1, None)),
        ("<think>Hm.</think> fold", (0, None)),
    ],
)
def test_a_reply_is_read_generously(reply, answer):
    assert read_reply(reply, MOVES)[0] == answer


@pytest.mark.parametrize(
    "reply",
    [
        "MOVE: fold or call",
        "MOVE: fold\nMOVE: call",
        "MOVE: raise",
        "MOVE: 1",
        "I could call.",
        "",
        "MOVE: 9s Ts",
        "<think>MOVE: call</think>",
    ],
)
def test_no_guess_is_made_between_moves(reply):
    with pytest.raises(Unreadable):
        read_reply(reply, MOVES)


def test_the_rest_of_the_reply_is_the_note():
    assert read_reply("Top pair.\nMOVE: call\n", MOVES)[1] == "Top pair."


def test_a_template_takes_the_parts_of_the_turn_and_leaves_other_braces():
    ruleset = Ruleset.of(registry.load("thirteen"), 2, {"lockout": True})
    turn = chosen_turn(ruleset, Position(("3s", "2h"), ("4h",)), Extras(text=True))
    assert prompt_for(turn, '{"json": 1} {moves}') == '{"json": 1} - pass\n- 2h'
    assert "sits out" in prompt_for(turn, "{rules}") and "- your hand: 3s 2h" in prompt_for(turn)
    assert prompt_for(pb.Turn(text="{moves}"), "{text}") == "{moves}"
