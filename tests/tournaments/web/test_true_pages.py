"""For each built-in game, every page's figures against ones worked out here from the export."""

import json
import re
from collections import defaultdict
from itertools import permutations
from statistics import fmean

import pytest
from playwright.sync_api import expect

from tests.support import croupier, house, wait_for
from tests.tournaments.web.browsing import look, sit
from tests.tournaments.web.serving import served

pytestmark = pytest.mark.browser

TABLES = {
    "thirteen": {"seats": 4, "games": 3},
    "ledge": {"seats": 2, "games": 1},
    "hearts": {"seats": 4, "rules": {"target": 40}},
    "spades": {"seats": 4, "rules": {"target": 150}, "rank_by": "matches", "games": 12},
    "holdem": {"seats": 6, "games": 4},
}


def number(text):
    return float(re.search(r"[-+]?[\d,.]+", text)[0].replace(",", ""))


def is_shown_as(text, value):
    digits = len(re.search(r"[\d,]+\.?(\d*)", text)[1])
    return abs(number(text) - value) <= 0.5001 * 10**-digits + 0.006


class Sums:
    """What the export says, by plain arithmetic."""

    def __init__(self, games, rank_by):
        self.games, self.matches = games, defaultdict(list)
        for game in games:
            self.matches[game["match"]].append(game)
        self.places, self.leads = defaultdict(list), defaultdict(list)
        for game in games:
            places = game.get("match_places") if rank_by == "matches" else game["places"]
            for bot, rival in permutations(set(game["bots"]) if places else (), 2):
                one, other = game["bots"].index(bot), game["bots"].index(rival)
                self.places[bot, rival].append(places[other] - places[one])
                if rank_by == "scores":
                    luck = game["luck"] or [0] * len(places)
                    fair = [score - its for score, its in zip(game["scores"], luck, strict=True)]
                    self.leads[bot, rival].append(fair[one] - fair[other])

    def head_to_head(self, bot, rival):
        """A lead a game, which at a big blind of 100 is also bb/100; or else a percentage."""
        if self.leads:
            return fmean(self.leads[bot, rival])
        return fmean(100 * (gap > 0) + 50 * (gap == 0) for gap in self.places[bot, rival])

    def totals(self, match):
        field = "scores" if self.games[0]["scores"] else "places"
        return list(map(sum, zip(*(game[field] for game in self.matches[match]), strict=True)))


def settled_games(contest, bots):
    """The ladder stops dealing once every bot has its first games."""
    if not all(contest.games(bot) for bot in bots):
        return None
    games = list(map(json.loads, croupier("export", contest.out).stdout.splitlines()))
    counts = [sum(bot in game["bots"] for game in games) for bot in bots]
    last = games[-1]
    is_public = contest.api(f"games/{last['match']}/{last['number']}").status_code == 200
    return is_public and counts == list(map(contest.games, bots)) and games


def check_the_tables(page, contest, sums, bots):
    page.goto(contest.url)
    rows = json.loads(croupier("standings", contest.out, "--json", "--details").stdout)
    assert page.locator(".board tbody .name bdi").all_inner_texts() == [
        row["bot"] for row in rows["standings"]
    ]
    for bot in bots:
        shown = page.locator(".board tr", has_text=bot).locator(".count").inner_text()
        assert number(shown) == sum(bot in game["bots"] for game in sums.games)
    for cell in rows["cross_table"]:
        true = sums.head_to_head(cell["bot"], cell["rival"])
        assert cell.get("lead", 100 * cell["score"]) == pytest.approx(true, abs=0.01)
    assert contest.api("cross-table").json()["cross_table"] == rows["cross_table"]


def check_the_cross_table(page, sums):
    cells = page.locator(".heat td[title]").all()
    assert len(cells) == len(sums.places)
    for cell in cells:
        bot, rival = re.match("(.*) against (.*): ", cell.get_attribute("title")).groups()
        true, shade = sums.head_to_head(bot, rival), int(cell.get_attribute("class")[1:])
        assert is_shown_as(cell.inner_text(), true)
        assert (shade - 5) * (true - (0 if sums.leads else 50)) >= 0
        expect(cell.locator("small")).to_be_visible()


def check_a_rivalry(page, contest, sums, name):
    (bot, rival), gaps = next(iter(sums.places.items()))
    ids = {each: row["id"] for each, row in contest.bots().items()}
    page.goto(f"{contest.url}/versus/{ids[bot]}/{ids[rival]}")
    figure, *counts = page.locator(".figures dd").all_inner_texts()
    assert is_shown_as(figure, sums.head_to_head(bot, rival))
    above, tied = sum(gap > 0 for gap in gaps), gaps.count(0)
    assert list(map(number, counts)) == [len(gaps), above, tied, len(gaps) - above - tied]
    look(page, f"{name}-versus", audit=name == "hearts")
    page.goto(f"{contest.url}/bots/{ids[bot]}")
    look(page, f"{name}-bot", audit=name == "hearts")

    page.goto(f"{contest.url}/games?opponent={ids[rival]}&result=won")
    beaten = [
        f"Match {game['match']}, game {game['number']}"
        for game in reversed(sums.games)
        if rival in game["bots"] and game["places"][game["bots"].index(rival)] > min(game["places"])
    ]
    assert page.locator(".games a").all_inner_texts() == beaten[:20]
    look(page, f"{name}-games", audit=name == "hearts")


def check_the_end_of_a_match(page, contest, sums, name):
    for match, (*earlier, last) in sums.matches.items():
        assert not [game for game in earlier if "match_places" in game]
        totals = sums.totals(match)
        merits = totals if last["scores"] else [-total for total in totals]
        by_bot = dict(zip(last["bots"], merits, strict=True)).values()
        assert last["match_places"] == [1 + sum(o > own for o in by_bot) for own in merits]
        assert last.get("match_scores") == (totals if last["scores"] else None)
    page.goto(f"{contest.url}/games/{match}/{last['number']}#move=9999")
    verdict = page.locator("#said b").inner_text()
    winners = {b for b, place in zip(last["bots"], last["match_places"], strict=True) if place == 1}
    if len(winners) == 1:
        assert verdict.startswith(f"{winners.pop()} wins the match")
    if earlier:
        shown = page.locator("#sheet td:last-child").all_inner_texts()
        assert list(map(number, shown)) == totals[: len(shown)]
        assert (
            croupier("replay", contest.out, match, last["number"]).stdout.split("\n")[-2] in verdict
        )
    if name in ("hearts", "spades"):
        at_seats = page.locator("#table .total").all_inner_texts()
        assert sorted(map(number, at_seats)) == sorted(totals)
        expect(page.locator("#sheet")).to_contain_text(str(TABLES[name]["rules"]["target"]))
    look(page, f"{name}-replay", audit=name == "spades")


@pytest.mark.parametrize("name", TABLES)
def test_every_page_agrees_with_the_export(page, tmp_path, name):
    kinds = ["planner", "random", "lowest", "highest", "planner", "random"]
    count = 3 if name in ("spades", "ledge") else TABLES[name]["seats"]
    bots = {f"Team {n} of the Saturday morning class": house(kinds[n]) for n in range(count)}
    pace = {"settle_games": 1, "games_per_minute": 0}
    with served(tmp_path, bots=bots, game=name, contest=pace, **TABLES[name]) as contest:
        games = wait_for(lambda: settled_games(contest, bots), 200)
        sums = Sums(games, contest.api("contest").json()["rank_by"])
        check_the_tables(page, contest, sums, bots)
        look(page, f"{name}-leaderboard", audit=name == "hearts")
        page.goto(f"{contest.url}/cross")
        check_the_cross_table(page, sums)
        look(page, f"{name}-cross", audit=name == "hearts")
        check_a_rivalry(page, contest, sums, name)
        check_the_end_of_a_match(page, contest, sums, name)

        page.goto(f"{contest.url}/rules")
        assert "preflop_raises" not in page.locator("main").inner_text()
        look(page, f"{name}-rules")
        page.goto(f"{contest.url}/play")
        assert page.locator("input[value=raiser]").count() == (name == "holdem")
        assert page.get_by_label("Which one").locator("option").all_inner_texts() == list(bots)
        sit(page, contest, "lowest")
        look(page, f"{name}-seat")
    croupier("report", contest.out, "--out", tmp_path / "site", "--replays", 1)
    page.goto((tmp_path / "site/season-1-ladder/cross-0.html").as_uri())
    check_the_cross_table(page, sums)


def test_the_projector_fits_twelve_long_names_and_the_news(page, tmp_path):
    bots = {f"Team {n} of the Saturday morning class": house("planner") for n in range(1, 15)}
    keys = {"game": "holdem", "seats": 6, "games": 1, "contest": {"settle_games": 1}}
    with served(tmp_path, bots=bots, **keys) as contest:
        contest.host("announce", "The final starts at three, in the main hall.")
        wait_for(lambda: all(map(contest.games, bots)), 200)
        page.goto(f"{contest.url}/cross")
        expect(page.locator(".heat td small").first).to_be_visible()
        page.goto(f"{contest.url}/tv")
        expect(page.locator("#table .seat")).to_have_count(6)
        look(page, "tv")
        for width, height in ((1280, 720), (1920, 1080)):
            page.set_viewport_size({"width": width, "height": height})
            expect(page.locator(".board tbody tr")).to_have_count(12)
            last, news = (page.locator(s).last.bounding_box() for s in (".board tr", ".news"))
            assert last["y"] + last["height"] <= news["y"] <= height - news["height"]
            cut = "names => names.filter(name => name.scrollWidth > name.clientWidth).length"
            assert not page.locator(".board tbody .name").evaluate_all(cut)
