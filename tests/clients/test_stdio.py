import pytest

from croupier.v1 import referee_pb2 as pb
from croupier_bot import cards
from tests.support import croupier, export, faults_by_bot, house, play, sql
from tournaments.bots.transports.json_lines import read_answer

pytestmark = pytest.mark.slow

LOOP = """
import json, sys, time
{before}
for line in sys.stdin:
    turn = json.loads(line)
    {each}
"""
TURN = pb.Turn(moves=[{"text": "pass"}, {"text": "Ts Tc", "cards": ["Ts", "Tc"]}, {"text": "wait"}])


def run(folder, each, before="", **keys):
    (folder / "bot.py").write_text(LOOP.format(before=before, each=each))
    # -E, since PYTHONUNBUFFERED would flush for a bot that forgets to.
    bots = {"mine": {"command": "python3 -E bot.py", "protocol": "stdio"}, "rival": house("random")}
    done = play(folder, bots, rounds=1, games=2, **keys)
    return set(faults_by_bot(export(folder / "out")).get("mine", [])), done.stdout


@pytest.mark.parametrize("answer", ["1", "Ts Tc", "10♣,  10♠", "TS TC", '"Ts Tc"', '["Tc","Ts"]'])
def test_an_answer_is_an_index_or_a_move_as_a_person_types_it(answer):
    assert read_answer(answer, TURN) == pb.Answer(turn=TURN.id, move=1)


@pytest.mark.parametrize("answer", ["3", "-1", "", "Ts", "²", "9" * 5000, "--1"])
def test_anything_else_is_explained(answer):
    with pytest.raises(ValueError, match=r"^it (answered|printed)"):
        read_answer(answer, TURN)


def test_crlf_and_stray_spaces_are_accepted(tmp_path):
    assert (
        run(tmp_path, r"print(' ', turn['moves'][-1]['text'], end=' \r\n', flush=True)")[0] == set()
    )


def test_a_slow_start_is_not_counted_as_thinking(tmp_path):
    assert run(tmp_path, "print(0, flush=True)", "time.sleep(1.5)", move_time=0.3)[0] == set()


def test_forgetting_to_flush_is_named(tmp_path):
    kinds, said = run(tmp_path, "print(0)", move_time=0.4)
    assert kinds == {"timeout"} and "forgot to flush" in said


def test_a_bot_that_is_only_slow_is_not_told_to_flush(tmp_path):
    kinds, said = run(tmp_path, "time.sleep(60)", move_time=0.2)
    assert kinds == {"timeout"} and "flush" not in said


@pytest.mark.parametrize(
    "each", ["print('thinking...\\n0', flush=True)", "print('0\\ndone', flush=True)"]
)
def test_debug_text_on_stdout_is_named(tmp_path, each):
    kinds, said = run(tmp_path, each)
    assert kinds == {"illegal"} and "print debug text to stderr" in said


def test_a_crash_carries_the_programs_exit_code(tmp_path):
    kinds, said = run(tmp_path, "sys.exit(9)")
    assert kinds == {"crash"} and "exit code 9" in said


def test_a_bot_hears_ends_and_the_welcome_only_if_it_asks(tmp_path):
    each = "print(0, flush=True) if 'moves' in turn else print(*turn, file=sys.stderr, flush=True)"
    for folder, before in (
        ("asks", "print('hear ends\\nhear welcome', flush=True)"),
        ("plain", ""),
    ):
        (tmp_path / folder).mkdir()
        assert run(tmp_path / folder, each, before)[0] == set()
    heard = croupier("logs", tmp_path / "asks" / "out", "mine").stdout.split()
    assert sorted(heard) == ["end"] * 4 + ["welcome"] * 2
    assert not croupier("logs", tmp_path / "plain" / "out", "mine").stdout


def test_card_helpers():
    assert [cards.strength(card) for card in ("3s", "3h", "2h")] == [0, 3, 51]
    assert cards.strength("2s", cards.ACE_HIGH) == 0
    assert list(cards.by_rank(["2s", "3h", "3s"]).items()) == [("3", ["3s", "3h"]), ("2", ["2s"])]
    assert cards.pretty(["Ts", "2h"]) == "10♠ 2♥"


def test_the_referee_talks_to_the_program_itself_and_gives_it_no_token(tmp_path):
    before = (
        "import os, psutil\n"
        "parents = psutil.Process().parents()[:2]\n"
        "print([p.cmdline()[:4] for p in parents], list(os.environ), file=sys.stderr)"
    )
    assert run(tmp_path, "print(0, flush=True)", before)[0] == set()
    said = croupier("logs", tmp_path / "out", "mine").stdout
    assert "supervisor.py" in said.partition("], [")[0] and "CROUPIER_PYTHON" in said
    assert "transports" not in said and "CROUPIER_TOKEN" not in said


def test_what_it_prints_is_kept_with_the_move_that_it_was_printed_for(tmp_path):
    each = "print('at', turn['number'], len(turn['moves']), file=sys.stderr); print(0, flush=True)"
    assert run(tmp_path, each)[0] == set()
    game = export(tmp_path / "out")[1]
    seat = game["bots"].index("mine")
    rows = sql(tmp_path / "out", "SELECT move, output FROM remarks WHERE game = 1002")
    own_moves = [number for number, move in enumerate(game["moves"], 1) if move["seat"] == seat]
    assert [move for move, _ in rows] == own_moves
    assert all(output.startswith(b"at 2 ") and output.count(b"\n") == 1 for _, output in rows)


@pytest.mark.parametrize(
    ("each", "words"),
    [
        ("sys.exit()", "exit code 0, but it must keep reading turns"),
        ("import os; os.close(1); time.sleep(9)", "it closed its stdout"),
    ],
)
def test_a_program_that_leaves_is_told_how(tmp_path, each, words):
    kinds, said = run(tmp_path, each, move_time=5)
    assert kinds == {"crash"} and words in said


def test_a_reader_that_throws_its_buffer_away_at_each_line_loses_nothing(tmp_path):
    (tmp_path / "bot.py").write_text(
        "while open(0, closefd=False).readline():\n    print(0, flush=True)"
    )
    bots = {"mine": {"command": "python3 bot.py", "protocol": "stdio"}, "rival": house("random")}
    play(tmp_path, bots, rounds=40, games=1)
    assert not faults_by_bot(export(tmp_path / "out"))


def test_a_flood_on_stdout_or_a_program_that_never_reads_hurts_only_itself(tmp_path):
    flood = "import sys; [sys.stdout.write('0\\n' * 9999) for _ in range(300)]"
    bots = {
        "flood": {"command": ["python3", "-c", flood], "protocol": "stdio"},
        "deaf": {"command": ["sleep", "30"], "protocol": "stdio"},
        "rival": house("random"),
    }
    play(tmp_path, bots, rounds=1, games=1, seats=2, start_time=1)
    assert set(faults_by_bot(export(tmp_path / "out"))) == {"flood", "deaf"}
