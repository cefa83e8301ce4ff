"""Swiss, knock-outs and stages."""

import json
import random
from collections import Counter
from itertools import chain
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import croupier, export, house, play, sql, standings, verified, write_tournament
from tournaments.model.formats import knockout_rounds
from tournaments.schedules import knockout
from tournaments.schedules.swiss import Swiss

KINDS = ("random", "lowest", "planner", "shedder", "highest")
FIELD = {f"{kind} {n}": house(kind) for n in (1, 2) for kind in KINDS}
CUP = [{"schedule": "swiss", "rounds": 3, "advance": 4}, {"schedule": "knockout", "rounds": 2}]


def names(count):
    return [f"{number:02}" for number in range(count)]


def played_out(bracket, finishing_order):
    rounds = [next(bracket)]
    while True:
        try:
            rounds.append(bracket.send([finishing_order(each.bots) for each in rounds[-1]]))
        except StopIteration as end:
            return rounds, end.value


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(2, 4), st.integers(5, 33), st.randoms())
def test_a_swiss_seats_everyone_once_shares_the_byes_and_repeats_no_group(size, count, rng):
    swiss, bots, met, byes = Swiss(size), names(count), Counter(), Counter(names(count))
    for _ in range(min(count // 2, comb(count, size) // (count // size) // 2)):
        groups = swiss.next_round(rng.sample(bots, count))
        seated = list(chain(*groups))
        assert len(set(seated)) == len(seated) == count - count % size
        met.update(map(frozenset, groups))
        byes.update(set(bots) - set(seated))
    assert max(met.values()) == 1 and max(byes.values()) - min(byes.values()) <= 1


@pytest.mark.parametrize("count", [8, 24, 64])
def test_a_swiss_whose_ranking_stands_still_repeats_no_pair(count):
    swiss = Swiss(2)
    pairs = [frozenset(pair) for _ in range(count // 2) for pair in swiss.next_round(names(count))]
    assert len(set(pairs)) == len(pairs)


def test_a_swiss_pairs_neighbours_and_goes_on_when_everyone_has_met():
    swiss = Swiss(2)
    rounds = [swiss.next_round("abcd") for _ in range(6)]
    assert rounds[:2] == [[("a", "c"), ("b", "d")], [("a", "b"), ("c", "d")]]
    assert set(Counter(chain(*rounds)).values()) == {2}


def test_a_knockout_has_the_usual_bracket_and_byes_for_the_best_seeds():
    rounds, order = played_out(knockout.single("12345678", 2), sorted)
    drawn = [["".join(each.bots) for each in pairings] for pairings in rounds]
    assert drawn == [["18", "27", "36", "45"], ["14", "23"], ["12"]] and order == list("12345678")
    rounds, _ = played_out(knockout.single("123456", 2), lambda bots: sorted(bots)[::-1])
    assert [["".join(each.bots) for each in pairings] for pairings in rounds[:2]] == [
        ["36", "45"],
        ["15", "26"],
    ]


@pytest.mark.parametrize("size", [2, 3, 4, 6])
def test_a_knockout_of_any_field_has_full_tables_and_the_strongest_wins(size):
    for count in range(size, 40):
        seeds = random.Random(count).sample(names(count), count)
        rounds, order = played_out(knockout.single(seeds, size), sorted)
        assert order[0] == "00" and sorted(order) == names(count)
        assert all(len(set(each.bots)) == size > each.going_on > 0 for each in chain(*rounds))
        assert list(map(len, rounds)) == [tables for tables, _ in knockout_rounds(count, size)]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(2, 33), st.randoms())
def test_in_a_double_knockout_everyone_but_the_winner_loses_twice(count, rng):
    losses = Counter()

    def finishing_order(bots):
        losses[(order := rng.sample(bots, 2))[1]] += 1
        return order

    rounds, (winner, *rest) = played_out(knockout.double(names(count)), finishing_order)
    assert losses[winner] < 2 and [losses[bot] for bot in rest] == [2] * (count - 1)
    assert len(list(chain(*rounds))) <= 2 * count - 1


@pytest.mark.parametrize(
    "keys",
    [
        {"stages": CUP},
        {"stages": [{"schedule": "balanced", "rounds": 2, "advance": 6}, CUP[1]], "seats": 4},
        {"stages": [CUP[0], {"schedule": "double-knockout"}], "game": "holdem"},
        {"schedule": "double-knockout", "rounds": 1, "game": "spades", "seats": 4},
    ],
)
def test_a_cup_resumes_from_any_point_with_the_same_games_and_verifies(tmp_path, keys):
    field = {
        name: bot for name, bot in FIELD.items() if "game" not in keys or "shedder" not in name
    }
    said, out = (
        play(tmp_path, field, **{"rounds": None, "games": 2} | keys).stdout,
        tmp_path / "out",
    )
    games = export(out)
    rows = json.loads(croupier("standings", out, "--json").stdout)
    assert rows["standings"][0]["bot"] == rows["ties"][-1]["bots"][0] and "Final:" in said
    assert verified(out).games == len(games)
    last = json.loads(croupier("export", out).stdout.splitlines()[-1])
    assert last["stage"] == len(keys.get("stages", "1"))

    cut = games[len(games) * 2 // 3]
    sql(
        out,
        f"DELETE FROM games WHERE id > {cut['match'] * 1000 + 1}",
        "UPDATE stretches SET revealed = 0",
    )
    assert "not finished" in croupier("standings", out).stdout
    croupier("run", tmp_path / "cup.toml", "--out", out, "--jobs", 2, "--referees", 2)
    assert export(out) == games


def test_verify_finds_a_pairing_that_the_results_do_not_give(tmp_path):
    play(tmp_path, FIELD, stages=CUP, rounds=None, games=1)
    croupier("publish", tmp_path / "out", "--out", file := tmp_path / "cup.jsonl")
    *lines, last = file.read_text().splitlines()
    game = json.loads(last)
    game["bots"][0] = list(standings(tmp_path / "out"))[-1]
    file.write_text("\n".join([*lines, json.dumps(game)]))
    assert "its seating is not the schedule's" in croupier("verify", file, code=1).stderr


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"stages": CUP, "rounds": 2}, "Give it in each stage"),
        ({"schedule": "swiss", "duration": "1m"}, "does not go with stages"),
        ({"stages": CUP, "rounds": None, "seats": 5, "game": "ledge"}, "stage 2 has 4 bots"),
        ({"schedule": "double-knockout", "seats": 3}, "two sides"),
        ({"stages": [{"schedule": "swis"}], "rounds": None}, "Did you mean 'swiss'"),
    ],
)
def test_stages_that_cannot_be_played_are_refused(tmp_path, keys, why):
    assert (
        why
        in croupier("run", write_tournament(tmp_path, FIELD, **keys), "--dry-run", code=2).stderr
    )
