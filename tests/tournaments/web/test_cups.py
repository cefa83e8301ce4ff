"""A bracket, in a contest's final and in a report, and ratings over time."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import ROOT, croupier, house, play, wait_for, write_bot
from tests.tournaments.web.browsing import PHONE, look, sign_in
from tests.tournaments.web.serving import bot_zip, served, source

pytestmark = pytest.mark.browser

STAGES = [{"schedule": "swiss", "rounds": 2, "advance": 4}, {"schedule": "knockout", "rounds": 2}]


def test_a_final_in_stages_has_a_winner_and_a_bracket_to_reveal(page, tmp_path):
    """A final has no seed, so only a sole entrant is sure not to tie."""
    bots = {name: house(name) for name in ("planner", "shedder", "lowest", "random")}
    with served(tmp_path, bots=bots, stages=STAGES, rounds=None, games=2) as contest:
        contest.submit(contest.invite("Bo"), bot_zip("len(turn.moves) - 1"))
        contest.host("close")
        sign_in(page, re.search(r"http\S+", contest.host("host").stdout)[0])
        expect(page.locator("[data-live=final]")).to_contain_text("Its stages are swiss")
        expect(page.get_by_label("Rounds")).to_have_count(0)
        look(page, "host-cup")
        assert "Final:" in contest.host("final", "--with-house").stdout
        page.goto(f"{contest.url}/final")
        expect(page.locator(".winner")).to_contain_text("v1 won the final.")
        winner = page.locator(".winner").inner_text().split()[0]
        look(page, "final-cup")
        page.get_by_role("link", name="Stage 1, round 1").click()
        look(page, "round")
        page.get_by_role("link", name="Its first game").first.click()
        expect(page.locator("h1")).to_have_text("Stage 1, round 1: match 1, game 1")
        page.goto(f"{contest.url}/tv")
        assert winner not in str(page.locator("header, [data-live=main]").all_inner_texts())
        page.get_by_role("link", name="Reveal the bracket").click()
        for ties_shown in (0, 2):
            expect(page.locator(".bracket li:visible")).to_have_count(ties_shown)
            assert "won the final" not in page.locator("body").inner_text()
            page.get_by_role("button", name="Reveal the next round").click()
        expect(page.locator(".bracket li:visible")).to_have_count(3)
        look(page, "bracket")
        page.set_viewport_size(PHONE)
        final = page.locator(".bracket li").last.bounding_box()
        assert final["x"] + final["width"] <= PHONE["width"]
    assert "Verified" in croupier("verify", contest.out / "final").stdout
    croupier("marks", contest.out, "--grade", "finish")
    first = (contest.out / "marks.csv").read_text().splitlines()[1]
    assert first.startswith(f"{winner},played,1,") and ",100.0," in first


def test_a_report_of_several_runs_draws_the_ratings_over_time(page, tmp_path):
    bots = {name: house(name) for name in ("planner", "shedder", "lowest", "random")}
    play(tmp_path / "week1", bots, seed="1")
    play(tmp_path / "week2", bots, seed="2", stages=STAGES, rounds=None)
    weeks = [
        (tmp_path / week / "out").rename(tmp_path / f"{week}-out") for week in ("week1", "week2")
    ]
    croupier("report", *weeks, "--out", tmp_path / "site", "--replays", 1)
    page.goto((tmp_path / "site" / "index.html").as_uri())
    expect(page.locator(".history line")).to_have_count(4)
    look(page, "report-history")


def test_the_host_sees_a_finals_faults_keeps_what_was_typed_and_gets_old_marks(page, tmp_path):
    write_bot(tmp_path / "broken", source("'nonsense'"))
    bots = {"broken": {"path": "broken"}, "lowest": house("lowest")}
    with served(tmp_path, bots=bots, rounds=1, games=2) as contest:
        contest.submit(contest.invite("Ana"), bot_zip())
        sign_in(page, re.search(r"http\S+", contest.host("host").stdout)[0])
        page.get_by_text("Start season 2").click()
        page.get_by_label("Rules, one on each line").fill("no such = rule")
        page.get_by_role("button", name="End this season").click()
        expect(page.locator(".flash.bad")).to_be_visible()
        expect(page.get_by_label("Rules, one on each line")).to_have_value("no such = rule")
        contest.host("close")
        contest.host("final", "--with-house")
        page.goto(f"{contest.url}/host/faults")
        expect(page.locator("main")).to_contain_text("broken forfeited", timeout=20_000)
        look(page, "host-faults-final")
        contest.host("season", tmp_path / "cup.toml")
        wait_for(lambda: page.goto(f"{contest.url}/host") and page.get_by_label("Season").count())
        page.locator("select[name=season]").select_option("1")
        with page.expect_download() as saving:
            page.get_by_role("button", name="Marks", exact=True).click()
        assert "Ana,played" in saving.value.path().read_text()


def test_sealed_bids_stay_on_the_table_and_no_card_covers_a_name(page, tmp_path):
    bots = {name: house(name) for name in ("random", "lowest", "highest")}
    play(tmp_path, bots, game=str(ROOT / "examples" / "night_market.py"), seats=3, rounds=1)
    croupier("report", tmp_path / "out", "--out", tmp_path / "site", "--replays", 1)
    page.set_viewport_size(PHONE)
    page.goto((tmp_path / "site" / "game-1-1.html").as_uri())
    uncovered = """names => names.every((name) => {
        const { x, width, bottom } = name.getBoundingClientRect();
        return name.parentNode.contains(document.elementFromPoint(x + width / 2, bottom - 2));
    })"""
    assert page.locator("#table .words-on").evaluate_all(uncovered)
    page.goto((tmp_path / "site" / "game-1-1.html").as_uri() + "#move=3&view=0")
    page.reload()
    expect(page.locator("#table .seat .tile")).to_have_count(3)
    look(page, "night-market-bids", audit=False)
