import pytest

from croupier.v1 import referee_pb2 as pb
from referee.game import Position
from referee.games import registry
from referee.positions import chosen_turn
from referee.protocol.encoder import Extras
from referee.ruleset import Ruleset
from tournaments.llm.prompts import Unreadable, prompt_for, read_reply
from tournaments.llm.seat import reader_for


def reader(name, seats, hand, *after, **rules):
    game = registry.load(name)
    position = Position(tuple(hand.split()), (), after)
    return reader_for(game, chosen_turn(Ruleset.of(game, seats, rules), position))


POKER = reader("holdem", 2, "As Kd", "raise 300")
SHORT = reader("holdem", 2, "As Kd", "raise 300", stacks="250 900")
FREE = reader("holdem", 2, "As Kd", "call")
LIMIT = reader("holdem", 2, "As Kd", betting="limit")
CARDS = reader("thirteen", 2, "3s 3d 9s Ts Js 2h")
BIDS = reader("spades", 4, "2s 3s 4s 5s 6s 7s 8s 9s Ts Js Qs Ks 2h")


@pytest.mark.parametrize(
    ("turn", "reply", "move"),
    [
        (POKER, "It is cheap.\nMOVE: call", "call"),
        (POKER, "**MOVE:** `Call`.", "call"),
        (POKER, "**Move: raise to $1,000**\n\nGood luck!", "raise 1000"),
        (POKER, "<think>MOVE: fold?\nMOVE: fold</think>I will call. MOVE: call", "call"),
        (POKER, "MOVE: call\r\nSo:\r\nMOVE: call\r\n", "call"),
        (POKER, "<think>Hm.</think> fold", "fold"),
        (POKER, "MOVE: call 200", "call"),
        (POKER, "MOVE: call (200 chips)", "call"),
        (POKER, "MOVE: all-in", "raise 20000"),
        (POKER, "MOVE: raise 20,000 (all in)", "raise 20000"),
        (POKER, "MOVE: fold - too weak to call", "fold"),
        (POKER, "MOVE: \\boxed{raise 600.0}", "raise 600"),
        (POKER, "Action: he raised.\nFinal Answer: call", "call"),
        (
            POKER,
            '```json\n{\n "move": "raise",\n "amount": 700,\n "pot_size": 4\n}```',
            "raise 700",
        ),
        (POKER, '{"action": "fold", "amount": 0}', "fold"),
        (POKER, '{"Action": "all-in", "amount": null}', "raise 20000"),
        (SHORT, "MOVE: I go all in!", "call"),
        (FREE, "MOVE: bet 200", "raise 200"),
        (FREE, "MOVE: call", "check"),
        (LIMIT, "MOVE: raise", "raise 200"),
        (CARDS, "```\nMOVE:\nJ♠, 10♠, 9♠\n```", "9s Ts Js"),
        (CARDS, "MOVE: pair 3s 3d", "3s 3d"),
        (CARDS, "MOVE: Play 3S, 3D", "3s 3d"),
        (CARDS, "MOVE: 3 of spades", "3s"),
        (CARDS, "MOVE: the three of diamonds and the three of spades, as they are low", "3s 3d"),
        (CARDS, '{"action": "play", "cards": ["3d", "3s"]}', "3s 3d"),
        (BIDS, "MOVE: I bid nil", "bid 0"),
        (BIDS, '{"action": "bid", "amount": 11}', "bid 11"),
    ],
)
def test_a_reply_is_read_generously(turn, reply, move):
    assert read_reply(reply, turn)[0].text == move


@pytest.mark.parametrize(
    ("turn", "reply"),
    [
        (POKER, "MOVE: fold or call"),
        (POKER, "MOVE: fold, or call"),
        (POKER, "MOVE: fold... no wait, call"),
        (POKER, "MOVE: fold\nMOVE: call"),
        (POKER, "MOVE: raise"),
        (POKER, "MOVE: raise 400"),
        (POKER, "MOVE: raise by 600"),
        (POKER, "MOVE: raise 600.5"),
        (POKER, "MOVE: raise 600 (all in)"),
        (POKER, "MOVE: check"),
        (POKER, "MOVE: 1"),
        (POKER, "I could call."),
        (POKER, "Fold? That would be too weak."),
        (POKER, ""),
        (POKER, "<think>MOVE: call</think>"),
        (POKER, "<think>MOVE: fold"),
        (POKER, '{"move": "raise 600", "amount": 700}'),
        (LIMIT, "MOVE: all in"),
        (CARDS, "MOVE: 9s Ts"),
        (CARDS, "MOVE: 9s, Ts"),
        (CARDS, "MOVE: 3s, 4d"),
        (CARDS, "MOVE: pair of 3s"),
        (BIDS, "MOVE: bid"),
    ],
)
def test_no_guess_is_made_between_moves(turn, reply):
    with pytest.raises(Unreadable):
        read_reply(reply, turn)


def test_the_rest_of_the_reply_is_the_note():
    assert read_reply("Top pair.\nMOVE: call\n", POKER)[1] == "Top pair."


def test_a_template_takes_the_parts_of_the_turn_and_leaves_other_braces():
    ruleset = Ruleset.of(registry.load("thirteen"), 2, {"lockout": True})
    turn = chosen_turn(ruleset, Position(("3s", "2h"), ("4h",)), Extras(text=True))
    assert prompt_for(turn, '{"json": 1} {moves}') == '{"json": 1} - pass\n- 2h'
    assert "sits out" in prompt_for(turn, "{rules}") and "- your hand: 3s 2h" in prompt_for(turn)
    assert prompt_for(pb.Turn(text="{moves}"), "{text}") == "{moves}"
