"""A bracket, in a contest's final and in a report, and ratings over time."""

import pytest
from playwright.sync_api import expect

from tests.support import croupier, house, play
from tests.tournaments.web.browsing import look
from tests.tournaments.web.serving import bot_zip, served

pytestmark = pytest.mark.browser

STAGES = [{"schedule": "swiss", "rounds": 2, "advance": 4}, {"schedule": "knockout", "rounds": 2}]


def test_a_final_in_stages_has_a_winner_and_a_bracket_to_reveal(page, tmp_path):
    with served(tmp_path, stages=STAGES, rounds=None, games=2) as contest:
        contest.submit(contest.invite("Ana"), bot_zip())
        contest.submit(contest.invite("Bo"), bot_zip("len(turn.moves) - 1"))
        contest.host("close")
        assert "Final:" in contest.host("final", "--with-house").stdout
        page.goto(f"{contest.url}/final")
        expect(page.locator(".winner")).to_contain_text("v1 won the final.")
        winner = page.locator(".winner").inner_text().split()[0]
        look(page, "final-cup")
        page.goto(f"{contest.url}/tv")
        page.get_by_role("link", name="Reveal the bracket").click()
        for ties_shown in (0, 2):
            expect(page.locator(".bracket li:visible")).to_have_count(ties_shown)
            assert "won the final" not in page.locator("body").inner_text()
            page.get_by_role("button", name="Reveal the next round").click()
        expect(page.locator(".bracket li:visible")).to_have_count(3)
        look(page, "bracket")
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
