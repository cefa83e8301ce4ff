import numpy as np
import pytest

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import find_answer
from tests.support import export, house, play
from tournaments.store.reader import open_store


def move(text, cards=""):
    return pb.Move(text=text, cards=cards.split())


RAISE = pb.Move(text="raise", range={"least": 200, "most": 900})
CARDS = [move("pass"), move("3c 4s 5d", "3c 4s 5d"), move("give Ts", "Ts")]
FREE, OWING = [move("check"), RAISE], [move("fold"), move("call"), RAISE]


@pytest.mark.parametrize(
    ("choice", "moves", "answer"),
    [
        ("5d 4s 3c", CARDS, (1, None)),
        (["5d", "3c", "4s"], CARDS, (1, None)),
        (("5d", "3c", "4s"), CARDS, (1, None)),
        ({"5D", "3C", "4S"}, CARDS, (1, None)),
        (np.array(["5d", "3c", "4s"]), CARDS, (1, None)),
        (["Ts"], CARDS, (2, None)),
        ("10♠", CARDS, (2, None)),
        ([], CARDS, (0, None)),
        (" Pass\n", CARDS, (0, None)),
        (np.int64(2), CARDS, (2, None)),
        (np.array([2]), CARDS, (2, None)),
        ([CARDS[1]], CARDS, (1, None)),
        ("call", FREE, (0, None)),
        ("call", OWING, (1, None)),
        ("Raise  250", OWING, (2, 250)),
        ((RAISE, 250.0), OWING, (2, 250)),
        (["raise", np.int32(250)], OWING, (2, 250)),
        (np.array([2, 250]), OWING, (2, 250)),
        (("call", 250), OWING, (1, 250)),
    ],
)
def test_an_answer_that_can_mean_only_one_move_is_accepted(choice, moves, answer):
    assert find_answer(choice, moves) == answer


@pytest.mark.parametrize(
    ("choice", "moves"),
    [
        ("3c 4s", CARDS),
        (["3c", "4s", "5d", "5d"], CARDS),
        ("", CARDS),
        (None, CARDS),
        (-1, CARDS),
        (0.5, CARDS),
        ("check", OWING),  # It could stand for a fold as well as for a call.
        ("call 250", OWING),
        ([], OWING),
        (np.array([0, 1]), FREE),
        (np.array([0, 1]), CARDS),
        ([False, True], FREE),
        ([0, 75], FREE),
        ((1, 0), [move("pass"), pb.Move(text="bid", range={"least": 0, "most": 13})]),
        (("raise", 250.5), OWING),
        (("raise", float("nan")), OWING),
        (["Ts"], [move("give Ts", "Ts"), move("play Ts", "Ts")]),
        ("swap 2 1", [move("swap 1 2")]),
    ],
)
def test_an_answer_that_means_no_move_or_several_is_not(choice, moves):
    assert find_answer(choice, moves) is None


def games_of(folder, source, **keys):
    (folder / "mine.py").write_text(f"from croupier_bot import run\n{source}")
    bots = {"mine": {"command": "python3 mine.py"}, "rival": house("random")}
    play(folder, bots, rounds=2, games=2, **keys)
    return export(folder / "out")


def test_a_class_that_does_not_extend_bot_plays_with_lists_of_cards(tmp_path):
    source = "class Mine:\n def choose(self, turn): return turn.moves[-1].cards[::-1]\nrun(Mine)"
    games = games_of(tmp_path, source)
    assert len(games) == 8 and not any(game["faults"] for game in games)


def test_a_bot_that_always_says_call_never_forfeits(tmp_path):
    games = games_of(tmp_path, "run(lambda turn: 'call')", game="holdem")
    assert len(games) == 8 and not any(game["faults"] for game in games)


def test_an_illegal_answer_is_explained_in_two_lines(tmp_path):
    games_of(tmp_path, "run(lambda turn: 'all in')", game="holdem")
    with open_store(tmp_path / "out") as store:
        *_, fault = next(store.faults())
    what, legal = fault.detail.split("\n")
    assert what == "it returned 'all in', which is not a legal move"
    assert legal.startswith("The legal moves were: ") and "raise " in legal
