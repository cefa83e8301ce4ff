import json

import pyspiel
import pytest

from referee.games.openspiel.states import MENDED
from tests.support import (
    croupier,
    export,
    house,
    sql,
    standings,
    verified,
    write_bot,
    write_tournament,
)
from tournaments import api
from tournaments.records.narrating import EVERYONE
from tournaments.records.replaying import Excerpt
from tournaments.records.transcript import transcript
from tournaments.store.reader import open_store
from tournaments.tools.single_turns import turn_at

pytestmark = pytest.mark.slow

SIDES = {
    "bridge": 2,
    "euchre": 2,
    "skat": 3,
    "oh_hell": 3,
    "gin_rummy": 2,
    "cribbage": 2,
    "dou_dizhu": 3,
    "go_fish": 2,
    "hanabi": 1,
    "kuhn_poker": 2,
    "leduc_poker": 2,
}

# The equilibrium in which the first seat never bluffs. Each is the chance of a bet or a call.
EQUILIBRIUM = """
from croupier_bot import run
BETS = {"1pb": 1 / 3, "2pb": 1, "0p": 1 / 3, "2p": 1, "1b": 1 / 3, "2b": 1}
run(lambda turn: "Bet" if turn.seed / 2**32 < BETS.get(turn.text, 0) else "Pass")
"""


@pytest.mark.parametrize("name", SIDES)
def test_it_runs_resumes_verifies_rates_and_replays(tmp_path, name):
    bots = {bot: house("random") for bot in "abc"[: max(SIDES[name], 2)]}
    rules = {"use_double_dummy_result": False} if name == "bridge" else None
    keys = {"game": f"openspiel:{name}", "seats": None, "rounds": 1, "games": 2, "rules": rules}
    file, out = write_tournament(tmp_path, bots, **keys), tmp_path / "out"
    api.run(file, out)
    games = export(out)
    sql(out, "DELETE FROM games WHERE id = 1002")
    rows = api.run(file, out)
    assert export(out) == games and verified(out).games == 2 * len(bots)
    assert not any(game["faults"] for game in games) and len(set(games[0]["bots"])) == SIDES[name]
    assert all(row.score_low <= row.score <= row.score_high and row.games for row in rows)

    # OpenSpiel itself, given the exported chance and moves, tells each seat just what it was sent.
    with open_store(out) as store:
        excerpt = Excerpt.of(store, 1, 1)
    game = pyspiel.load_game(name, rules or {})
    state, chance = game.new_initial_state(), iter(games[0]["chance"])
    remembers = game.get_type().provides_information_state_string
    for number, move in enumerate(games[0]["moves"][:12], 1):
        while state.is_chance_node():
            state.apply_action(int(next(chance)))
        turn = turn_at(excerpt, number)
        own = state.information_state_string() if remembers else state.observation_string()
        assert turn.text == own or (name in MENDED and turn.text[:20] == own[:20])
        assert not (turn.events or turn.piles)
        actions = {each.text: int(each.kind) for each in turn.moves}
        assert list(actions.values()) == state.legal_actions()
        state.apply_action(actions[move.move])
    first = games[0]["moves"][0]
    assert f": {first.move}\n" in transcript(excerpt, EVERYONE, {})
    watched = transcript(excerpt, -1, {})
    assert f": {first.move}\n" not in watched and " | " not in watched


def test_kuhns_equilibrium_against_itself_shows_the_first_seats_known_value(tmp_path):
    write_bot(tmp_path / "bot", EQUILIBRIUM)
    bots = {name: {"path": "bot"} for name in "ab"}
    keys = {"game": "openspiel:kuhn_poker", "rounds": 250, "games": 40, "duplicate": False}
    api.run(write_tournament(tmp_path, bots, **keys), tmp_path / "out")
    shown = json.loads(croupier("standings", tmp_path / "out", "--json", "--details").stdout)
    first = shown["seats"][0]
    assert -0.09 < first["score_low"] < -1 / 18 < first["score_high"] < -0.02
    assert all(row["score_low"] < 0 < row["score_high"] for row in shown["standings"])


def test_parameters_are_rules_and_a_game_for_one_side_is_compared_by_its_score(tmp_path):
    rules = {"Players": 3, "colors": 2}
    file = write_tournament(tmp_path, game="OpenSpiel:Hanabi", seats=None, rules=rules)
    api.run(file, tmp_path / "out")
    assert export(tmp_path / "out")[0]["bots"] == ["lowest"] * 3
    assert {row["group"] for row in standings(tmp_path / "out").values()} == {1}
    found = api.compare("random", "lowest", game="openspiel:tiny_hanabi", seed="x", lead1=2)
    assert found.better is False and found.unit == "points"


@pytest.mark.parametrize(
    ("name", "keys", "words"),
    [
        ("coop_box_pushing", {}, "cannot be run fairly: it has not been checked"),
        ("negotiation", {}, "cannot be run fairly: it rolls its own dice"),
        ("liars_dice", {}, "cannot be run fairly: it has not been checked"),
        ("kuhn", {}, "Did you mean 'openspiel:kuhn_poker'"),
        ("skat", {}, "from 3 to 3"),
        ("kuhn_poker", {"rules": {"players": 3}}, "is for 3 seats, not 2"),
        ("kuhn_poker", {"rules": {"plyers": 3}}, "Did you mean 'players'"),
        ("kuhn_poker", {"deals": "cup.toml"}, "takes no fixed deals"),
        ("hanabi", {"rules": {"random_start_player": True}}, "not from the secret"),
        ("hanabi", {"rules": {"colors": 99}}, "it aborted"),
        ("hanabi", {"rank_by": "places"}, "only scores can rank"),
    ],
)
def test_what_cannot_be_run_is_refused_with_the_reason(tmp_path, name, keys, words):
    with pytest.raises(api.InputError, match=words):
        api.run(write_tournament(tmp_path, game=f"openspiel:{name}", **keys), tmp_path / "out")


def test_games_lists_each_with_its_seats_and_what_ranks_it():
    done = croupier("games")
    lines = {line.split()[0]: " ".join(line.split()) for line in done.stdout.splitlines() if line}
    assert all("ranked by scores" in lines[f"openspiel:{name}"] for name in SIDES)
    assert "4 seats, in 2 sides" in lines["openspiel:bridge"] and "openspiel:chess" not in lines
