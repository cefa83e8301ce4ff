"""A match's own result, the ratings that go by it, and the words that explain a game."""

import json
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from pokerkit import Label, StandardHighHand

from referee.cards import DECK
from referee.engine.match import Match
from referee.engine.scoreboard import Scoreboard
from referee.games import registry
from referee.games.holdem.showdown import name_of_hand
from referee.games.holdem.strength import numbers, rank_of
from referee.ruleset import Ruleset
from tests.support import croupier, house, play, write_tournament
from tournaments import api
from tournaments.model.setup import Setup
from tournaments.ratings.cross_table import CrossTable
from tournaments.ratings.tally import Tally
from tournaments.records.announcing import Announcer
from tournaments.records.chances import chances
from tournaments.records.narrating import EVERYONE, Narrator, frame
from tournaments.records.replaying import Excerpt
from tournaments.store import reader

BOTS = {name: house(name) for name in ("planner", "lowest", "random")}


def ruleset(game, seats, **rules):
    return Ruleset.of(registry.load(game), seats, rules)


@pytest.mark.parametrize(
    ("game", "games", "sentence"),
    [
        ("thirteen", [(1, 2), (2, 1), (1, 2)], "You win the match, 2 games to 1."),
        ("thirteen", [(2, 1), (1, 2)], "The match is tied, at 1 game each."),
        ("thirteen", [(1, 2, 3), (3, 1, 2)], "b wins the match. You finish 2nd."),
        ("thirteen", [(1, 2, 3), (2, 1, 3)], "You and b share first place in the match."),
        ("holdem", [(-18_500, 18_500), (-50, 50)], "b wins the match, 18,550 chips to -18,550."),
        ("spades", [(72, 22) * 2, (-68, 80) * 2], "b and d win the match, 102 points to 4."),
    ],
)
def test_a_match_is_announced_by_its_totals(game, games, sentence):
    setup = Setup.of(ruleset(game, len(games[0])), games=len(games))
    board = Scoreboard(setup.side_of)
    for figures in games:
        places = [1 + sum(other > own for other in figures) for own in figures]
        board.add(*((places, figures) if setup.ranking.unit else (figures, None)))
    assert Announcer(setup, "abcd"[: setup.seats], you=0).match(board) == sentence


@pytest.mark.slow
def test_matches_rank_whole_matches_however_the_store_is_read(tmp_path, monkeypatch):
    keys = {"game": "spades", "seats": 4, "rules": {"target": 200}, "rank_by": "matches"}
    assert "Matches" in play(tmp_path, BOTS, rounds=3, **keys).stdout
    games, won, played = list(api.games(out := tmp_path / "out")), Counter(), Counter()
    for game in games:
        assert bool(game.match_places) == (game.ends_match or game.number == 100)
        played.update(set(game.bots))
        if game.match_places:
            won[game.bots[game.match_places.index(1)]] += 1
    for at_once in (20_000, 7, 1):
        monkeypatch.setattr(reader, "_ROWS_AT_ONCE", at_once)
        for row in api.standings(out):
            assert (row.games, row.matches) == (played[row.bot], 12)
            assert row.win_rate == round(won[row.bot] / 12, 4)

    croupier("publish", out, "--out", file := tmp_path / "cup.jsonl")
    croupier("verify", file)
    *lines, last = map(json.loads, file.read_text().splitlines())
    last["match_places"].reverse()
    file.write_text("\n".join(map(json.dumps, [*lines, last])))
    assert "not what the games add up to" in croupier("verify", file, code=1).stderr

    found = api.compare("planner", "random", game="spades", rules=keys["rules"], rank_by="matches")
    assert found.better and found.unit == "Elo"
    plain = write_tournament(tmp_path, BOTS, rank_by="matches")
    assert "do not end a match" in croupier("run", plain, "--out", tmp_path / "no", code=2).stderr


def test_a_lead_in_chips_has_an_honest_interval_and_ignores_who_won_more_hands():
    rng, held, trials = np.random.default_rng(0), 0, 400
    for _ in range(trials):
        luck = rng.normal(0, 30, 30).repeat(20)  # The games of a block go together.
        chips = np.where(rng.random(600) < 0.3, 400, -100) + luck
        tally, bots = Tally(2, by_scores=True), np.tile([0, 1], (600, 1))
        tally.add_scores(np.arange(30).repeat(20), bots, np.column_stack([chips, -chips]))
        cell, mirror = CrossTable(tally.pairs(), tally.scores).cells("ab")
        assert cell.score < 0.5 and cell.lead == pytest.approx(2 * chips.mean()) == -mirror.lead
        held += cell.lead_low <= 100 <= cell.lead_high
    assert 0.92 < held / trials < 0.98


@pytest.mark.slow
def test_a_late_hand_of_a_long_match_is_shown_without_the_earlier_ones(tmp_path):
    play(tmp_path, {"a": house("raiser"), "b": house("caller")}, game="holdem", rounds=1, games=30)
    with reader.open_store(tmp_path / "out") as store:
        excerpts = [Excerpt.of(store, 1, number) for number in range(1, 31)]
    for excerpt in excerpts:  # Every move is checked against the rules as it is charted.
        lines = chances(excerpt)["lines"]
        for line, score in zip(lines, excerpt.last.scores, strict=True):
            assert all(share > 0 for _, share in line) or score < 0
            assert line[-1][1] == (1 + np.sign(score)) / 2


def test_a_hands_name_and_strength_agree_with_pokerkit():
    words = {
        Label.STRAIGHT_FLUSH: "a straight flush",
        Label.FOUR_OF_A_KIND: "four ",
        Label.FULL_HOUSE: "a full house",
        Label.FLUSH: "a flush",
        Label.STRAIGHT: "a straight to",
        Label.THREE_OF_A_KIND: "three ",
        Label.TWO_PAIR: "two pair",
        Label.ONE_PAIR: "a pair",
        Label.HIGH_CARD: " high",
    }
    rng, seen, ranks = random.Random(0), set(), set()
    for deck in [DECK, DECK[:28], DECK[:16] + DECK[-4:]] * 700:
        cards = tuple(rng.sample(deck, 7))
        entry = StandardHighHand.from_game("".join(cards)).entry
        assert words[entry.label] in name_of_hand(cards), cards
        seen.add(entry.label)
        ranks.add((entry.index, -rank_of(sum(numbers(cards)))))
    assert all(a < c and b < d for (a, b), (c, d) in pairwise(sorted(ranks)))
    assert len(seen) == 9
    assert name_of_hand(("Ks", "Kd", "4s", "4h", "2c", "2d", "9s")) == "two pair, kings and fours"


def comments(match, choose):
    """Play the game out, and return what the narrator adds to its captions."""
    narrator, told, found = Narrator(match.ruleset, match.number, "abcd"), 0, []
    while True:
        lines = narrator.lines(frame(match, EVERYONE, match.events[told:]))
        found += [line.words for line in lines if line.kind == "comment"]
        if match.to_move < 0:
            return found
        told = len(match.events)
        match.play(choose(match))


@pytest.mark.parametrize("tribute", [True, False])
def test_tribute_is_explained_at_the_chop_and_when_it_is_paid(tribute):
    rules = ruleset("thirteen", 2, tribute=tribute)
    situation = rules.game.situations({"tribute": True}, 2)[0]
    first, second = (rules.game.parse_deal(line.split("/")) for line in situation.deals)
    match, opening = Match.dealt(rules, first), list(situation.opening)

    def choose(match):
        return match.find(opening.pop(0)) if opening else match.passive_move()

    at_the_chop = comments(match, choose)
    match.next_game(second)
    when_paid = comments(match, choose)
    assert any("a 2 is chopped, so b owes a tribute" in each for each in at_the_chop) == tribute
    assert any("b owed its highest card as tribute" in each for each in when_paid) == tribute


def test_spades_ends_with_its_new_totals_and_explains_each_bag_penalty():
    rules, rng, totals, penalties = ruleset("spades", 4), random.Random(0), [0, 0], 0
    match = Match.dealt(rules, rules.deal(DECK))
    for _ in range(12):
        said = comments(match, lambda each: each.passive_move())  # Every seat bids 1.
        counters = {counter[:2]: counter.value for counter in match.view(0).counters}
        for side, score in enumerate(match.scores()[:2]):
            totals[side] += score
            assert counters["total", side] == totals[side]
            is_penalised = score < -20
            assert any(f"{'ab'[side]} and {'cd'[side]} reach" in s for s in said) == is_penalised
            penalties += is_penalised
        match.next_game(rules.deal(tuple(rng.sample(DECK, 52))))
    assert penalties > 3
