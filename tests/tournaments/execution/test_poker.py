import json
import shutil
from statistics import fmean

import pytest
from pokerkit import HandHistory

from tests.support import (
    BAD_BOTS,
    croupier,
    export,
    faults_by_bot,
    house,
    need_sandbox,
    play,
    sql,
    standings,
    verified,
    write_bot,
    write_tournament,
)
from tournaments import api
from tournaments.model.errors import Failure

pytestmark = pytest.mark.slow

PLAYER = (BAD_BOTS / "acpc_player.py").read_text()


@pytest.fixture(scope="module")
def heads_up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heads-up")
    croupier("new", "python", folder / "starter", "--game", "holdem")
    bots = {"planner": house("planner"), "starter": {"path": "starter"}, "Zoë | x": house("random")}
    play(folder, bots, game="holdem", seats=None, rounds=8, games=25)
    return folder / "out"


def replayed(out):
    """Each hand as PokerKit plays it from the export, with no repairs."""
    histories = list(HandHistory.loads_all(croupier("export", out, "--format", "PHH").stdout))
    for history, game in zip(histories, export(out), strict=True):
        *_, (state, _) = steps = list(history.state_actions)
        assert not state.status and state.stacks == history.finishing_stacks
        assert [action for _, action in steps if action] == history.actions
        won = {seat - 1: won for seat, won in zip(history.seats, state.payoffs, strict=True)}
        assert won == dict(enumerate(game["scores"]))
        assert history.players == [game["bots"][seat - 1] for seat in history.seats]
    return histories


def test_standings_are_in_big_blinds_with_the_corrected_figure_beside_the_raw_one(heads_up):
    games, rows = export(heads_up), standings(heads_up)
    assert [list(map(len, game["hands"])) for game in games] == [[2, 2, 5]] * 1200
    assert not faults_by_bot(games) and all(sum(game["scores"]) == 0 for game in games)
    mine = [(g, g["bots"].index("planner")) for g in games if "planner" in g["bots"]]
    raw = fmean(game["scores"][seat] for game, seat in mine)
    luck = fmean(game["luck"][seat] for game, seat in mine)
    planner = rows["planner"]
    assert (planner["raw_score"], planner["score"]) == pytest.approx((raw, raw - luck), abs=1e-3)
    assert planner["score_low"] > rows["Zoë | x"]["score_high"]
    said = croupier("standings", heads_up).stdout
    assert "bb/100" in said and f"{planner['score']:+,.0f}" in said and f"{raw:+,.0f} ± " in said


def test_verify_works_the_luck_out_again(heads_up, tmp_path):
    assert verified(heads_up).games == 1200
    out = shutil.copytree(heads_up, tmp_path / "out")
    sql(out, "UPDATE games SET luck = '-900.0 900.0' WHERE id = 1002")
    with pytest.raises(Failure, match="match 1, game 2: its luck is"):
        verified(out)


@pytest.mark.parametrize(
    ("rules", "count"),
    [({"stacks": [900, 150, 4000, 900], "ante": 5}, 4), ({"preset": "acpc-limit"}, 2)],
)
def test_pokerkit_replays_the_hand_histories_to_the_same_chips(tmp_path, rules, count):
    bots = {name: house(name) for name in ("random", "planner", "raiser", "caller")[:count]}
    play(tmp_path, bots, game="holdem", seats=None, rounds=1, games=120 // count, rules=rules)
    assert len(replayed(tmp_path / "out")) == 120


def test_rate_gives_a_dealers_log_and_a_sheet_of_scores_the_raw_standings(heads_up, tmp_path):
    (tmp_path / "a.log").write_text(croupier("export", heads_up, "--format", "acpc").stdout)
    rows = [
        f"{game['match']}.{game['number']};{bot};{score};{game['block']}"
        for game in export(heads_up)
        for bot, score in zip(game["bots"], game["scores"], strict=True)
    ]
    (tmp_path / "a.csv").write_text("\n".join(["Game;Player;Score;Block", *rows]))
    raw = sorted((row["raw_score"], row["raw_low"]) for row in standings(heads_up).values())
    for name, columns in (("a.log", 1), ("a.csv", 2)):
        rated = json.loads(croupier("rate", tmp_path / name, "--json").stdout)["standings"]
        found = sorted((row["score"], row["score_low"]) for row in rated)
        assert [each[:columns] for each in found] == [pytest.approx(each[:columns]) for each in raw]
    assert "bb/100" in croupier("rate", tmp_path / "a.log", "--big-blind", 100).stdout
    assert (
        "The choices are: json, csv, parquet, phh, acpc"
        in croupier("export", heads_up, "--format", "x", code=2).stderr
    )


def acpc_bot(folder, *actions):
    write_bot(folder, PLAYER, protocol="acpc")
    command = json.dumps(["python3", "bot.py", *actions])
    (folder / "bot.toml").write_text(f'command = {command}\nprotocol = "acpc"\n')
    return {"path": folder.name}


@pytest.mark.parametrize("sandbox", [False, True])
@pytest.mark.sandbox
def test_an_acpc_player_hears_every_state_and_its_illegal_actions_are_mended(tmp_path, sandbox):
    if sandbox:
        need_sandbox()
    bots = {
        "old": acpc_bot(tmp_path / "old", "c", "r1", "c", "r99999", "f", "x"),
        "caller": house("caller"),
    }
    said = play(tmp_path, bots, game="holdem", rounds=1, games=12, sandbox=sandbox).stdout
    games, out = export(tmp_path / "out"), tmp_path / "out"
    mended = [game["moves"][index].move for game in games for index in game["mended"]]
    assert not faults_by_bot(games) and f"old made {len(mended)} illegal actions" in said
    assert {"raise 100", "check"} < set(mended) and any(len(move) > 10 for move in mended)
    heard = croupier("logs", out, "old").stdout.splitlines()
    assert any("a raise to 99999 was changed to 20000" in line for line in heard)
    log = croupier("export", out, "--format", "acpc").stdout.splitlines()
    for line in (line for line in log if line.startswith("STATE")):
        _, number, betting, cards, _, names = line.split(":")
        position, (holes, slash, board) = names.split("|").index("old"), cards.partition("/")
        if "f" in betting:
            holes = "|".join(h * (n == position) for n, h in enumerate(holes.split("|")))
        assert f"MATCHSTATE:{position}:{number}:{betting}:{holes}{slash}{board}" in heard
        assert any(each.startswith(f"MATCHSTATE:{position}:{number}::") for each in heard)
    assert verified(out).games == len(games) == 24


def test_an_acpc_player_is_checked_at_holdem_and_refused_where_it_cannot_play(tmp_path):
    bots = {"old": acpc_bot(tmp_path / "old", "c"), "caller": house("caller")}
    assert "holdem, 2 seats" in croupier("check", tmp_path / "old").stdout
    for keys, words in (({}, "is for holdem"), ({"game": "holdem", "rules": {"ante": 1}}, "antes")):
        with pytest.raises(api.InputError, match=words):
            api.run(write_tournament(tmp_path, bots, **keys), tmp_path / "out")


def test_a_match_of_over_a_thousand_hands_resumes_with_its_time_bank_and_gets_an_interval(tmp_path):
    write_bot(
        tmp_path / "bot",
        "from croupier_bot import run\nrun(lambda turn: 0 if 0 < turn.time_left <= 900 else None)",
    )
    bots = {"folder": {"path": "bot"}, "raiser": house("raiser")}
    keys = {"game": "holdem", "rounds": 1, "games": 1001, "time_bank": 900, "luck": False}
    file, out = write_tournament(tmp_path, bots, **keys), tmp_path / "out"
    api.run(file, out)
    games = export(out)
    sql(out, "DELETE FROM games WHERE id > 200020")
    rows = api.run(file, out)
    assert export(out) == games and not faults_by_bot(games) and games[-1]["number"] == 1001
    assert (rows[0].score, type(rows[0])) == (pytest.approx(75), api.ScoredStanding)
    assert 50 < rows[0].score_low < 75
    assert "game 1001" in croupier("replay", out, 2, 1001).stdout and verified(out).games == 2002


def test_compare_speaks_in_big_blinds_and_six_max_brings_its_seats(tmp_path):
    found = api.compare("planner", "caller", game="holdem", preset="acpc-limit", seed="x")
    assert found.better and f"+{found.lead * 10:.0f} bb/100" in str(found)
    bots = {str(number): house("caller") for number in range(6)}
    file = write_tournament(tmp_path, bots, game="holdem", seats=None, rules={"preset": "six-max"})
    assert "at 6 seats" in croupier("run", file, "--dry-run").stdout


def test_a_forfeits_penalty_is_in_both_exports(tmp_path):
    source = "from croupier_bot import run\nrun(lambda turn: 'call' if turn.seed % 40 else None)"
    write_bot(tmp_path / "shaky", source)
    bots = {"shaky": {"path": "shaky"}, "folder": house("lowest")}
    play(tmp_path, bots, game="holdem", rounds=4, games=25, luck=False)
    games, out = export(tmp_path / "out"), tmp_path / "out"
    assert faults_by_bot(games)
    (tmp_path / "a.log").write_text(croupier("export", out, "--format", "acpc").stdout)
    rated = json.loads(croupier("rate", tmp_path / "a.log", "--json").stdout)["standings"]
    assert [row["bot"] for row in rated] == list(standings(out)) == ["folder", "shaky"]
    assert rated[1]["score"] == pytest.approx(standings(out)["shaky"]["score"], abs=0.01)
    hands = HandHistory.loads_all(croupier("export", out, "--format", "phh").stdout)
    for hand, game in zip(hands, games, strict=True):
        won = [stack - 20_000 for stack in hand.finishing_stacks]
        assert won == [game["scores"][seat - 1] for seat in hand.seats]


HANDS = "".join(f"STATE:{n}:{{0}}f:2s3s|4s5s:100|-100:Alice|{{1}}\n" for n in range(3))


@pytest.mark.parametrize(
    ("logs", "words"),
    [
        ([HANDS.format("r300", "Bobby")[:-3]], "'Bob' is the start of 'Bobby'. Delete that line"),
        ([HANDS.format("r300", "Bob"), HANDS.format("r", "Bob")], "1.log has hands of limit"),
        ([HANDS.format("r", "Ann"), HANDS.format("r", "ann")], "look like one player"),
    ],
)
def test_logs_that_cannot_be_rated_truly_are_refused(tmp_path, logs, words):
    for number, log in enumerate(logs):
        (tmp_path / f"{number}.log").write_text(log)
    assert words in croupier("rate", *sorted(tmp_path.iterdir()), code=2).stderr


def test_a_whole_log_needs_no_last_line_end_and_one_name_may_begin_another(tmp_path):
    (tmp_path / "a.log").write_text((HANDS.format("r", "Bobby") + HANDS.format("r", "Bob")).strip())
    assert len(json.loads(croupier("rate", tmp_path / "a.log", "--json").stdout)["standings"]) == 3


def test_an_acpc_player_is_never_told_of_more_raises_than_its_protocol_holds(tmp_path):
    strict = PLAYER.replace(
        "    over =", "    assert acted <= 64 - rounds[-1].endswith('0')\n    over ="
    )
    write_bot(tmp_path / "old", strict, ("python3", "bot.py"), protocol="acpc")
    manifest = tmp_path / "old" / "bot.toml"
    manifest.write_text(manifest.read_text().replace('"bot.py"', '"bot.py", "r1"'))
    write_bot(tmp_path / "raiser", "from croupier_bot import run\nrun(lambda turn: turn.moves[-1])")
    play(
        tmp_path,
        {"old": {"path": "old"}, "raiser": {"path": "raiser"}},
        game="holdem",
        rounds=1,
        games=2,
    )
    games = export(tmp_path / "out")
    assert not faults_by_bot(games) and all(len(game["moves"]) > 120 for game in games)


@pytest.mark.parametrize("sandbox", [False, True])
@pytest.mark.sandbox
def test_an_acpc_players_script_may_exit_and_leave_the_player_to_connect(tmp_path, sandbox):
    if sandbox:
        need_sandbox()
    write_bot(tmp_path / "mine", 'python3 bot.py c "$@" &', ["sh", "start.sh"], protocol="acpc")
    (tmp_path / "mine" / "bot.py").write_text(PLAYER)
    bots = {"mine": {"path": "mine"}, "rival": house("raiser")}
    play(tmp_path, bots, game="holdem", rounds=1, games=5, sandbox=sandbox)
    games = export(tmp_path / "out")
    assert len(games) == 10 and not faults_by_bot(games)


@pytest.mark.parametrize(
    ("last_words", "told"),
    [
        ("link.sendall(b'HELLO\\r\\n'); link.recv(9)", "must first send VERSION:2.0.0"),
        ("link.sendall(b'VERSION:2.0.0\\r\\n'); link.recv(9); sys.exit(7)", "exit code 7"),
    ],
)
def test_an_acpc_player_that_fails_is_told_why(tmp_path, last_words, told):
    source = f"import socket, sys\nlink = socket.create_connection(sys.argv[1:])\n{last_words}"
    write_bot(tmp_path / "mine", source, protocol="acpc")
    bots = {"mine": {"path": "mine"}, "rival": house("raiser")}
    assert told in play(tmp_path, bots, game="holdem", rounds=1, games=1).stdout
    assert set(faults_by_bot(export(tmp_path / "out"))["mine"]) == {"crash"}


def test_two_long_matches_give_the_same_hands_whether_or_not_the_bots_are_stateless(tmp_path):
    games = []
    for promise in (False, True):
        (folder := tmp_path / str(promise)).mkdir()
        choose = "lambda turn: turn.seed % len(turn.moves)"
        write_bot(
            folder / "mine", f"from croupier_bot import run\nrun({choose}, stateless={promise})"
        )
        bots = {"mine": {"path": "mine"}, "rival": house("raiser")}
        play(folder, bots, game="holdem", rounds=1, games=300, seed="long")
        games.append(export(folder / "out"))
    assert games[0] == games[1] and verified(folder / "out").games == 600
