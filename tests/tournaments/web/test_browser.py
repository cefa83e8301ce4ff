"""The site's pages say what is true, in real Chromium."""

import os
import re
import signal
import time

import pytest
from playwright.sync_api import expect

from tests.support import croupier, export, house, standings, wait_for, zipped
from tests.tournaments.web.browsing import PHONE, PROJECTOR, look, sign_in
from tests.tournaments.web.serving import HOUSE, bot_zip, served, source

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    bots, rules = HOUSE | {"planner": house("planner")}, {"preset": "southern"}
    with served(tmp_path_factory.mktemp("site"), bots=bots, rules=rules) as running:
        yield running


def enter(page, contest, name):
    sign_in(page, f"{contest.url}/account/sign-in#{(token := contest.invite(name))}")
    return token


def upload(page, content, name="bot.zip"):
    page.get_by_label("A zip file").set_input_files(
        {"name": name, "mimeType": "x/y", "buffer": content}
    )
    return page.get_by_role("button", name="Upload")


def test_an_entrant_uploads_chooses_a_version_and_plays_a_private_match(visit, contest):
    old_tab = (page := visit()).context.new_page()
    for tab in (old_tab, page):
        tab.goto(f"{contest.url}/account")
    page.get_by_label("The token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("That token is wrong")
    look(page, "sign-in")
    token = contest.invite("Ana")
    for tab in (page, old_tab):
        tab.get_by_label("The token").fill(token)
        tab.get_by_role("button", name="Sign in").click()
        expect(tab.get_by_role("heading", name="Ana")).to_be_visible()
    old_tab.close()
    upload(page, b"PK rubbish").click()
    expect(page.get_by_role("alert")).to_contain_text("not a zip file")

    page.route("**/account/upload", lambda route: time.sleep(0.5) or route.continue_())
    upload(page, source("print('mine', turn.seat) or 0").encode(), "first.py").dblclick()
    expect(page.locator(".flash")).to_have_text("Version 1 is accepted.")
    expect(page.locator(".submission .elo")).to_be_visible()  # With no reload.
    assert contest.submit(token, bot_zip("1 / 0"))["status"] == "failed"
    for _ in range(5):
        assert (
            contest.submit(token, zipped({"bot.toml": "command = 'false'"}))["status"] == "failed"
        )
    contest.submit(token, bot_zip("len(turn.moves) - 1"))
    expect(page.locator("#version-8 p")).to_contain_text("playing")
    expect(page.locator("#version-2 pre")).to_contain_text("ZeroDivisionError")
    expect(page.locator("#version-1 p")).to_contain_text("Ana v8 plays in its place")
    assert (
        "printed nothing"
        in page.request.get(f"{contest.url}/account/log/{contest.bots()['Ana v8']['id']}").text()
    )

    page.get_by_role("button", name="Make version 1 mine").click()
    expect(page.locator("#version-1 p")).to_contain_text("playing")
    page.get_by_label("Against").select_option("1")
    page.get_by_role("button", name="Play them").click()
    expect(page.locator("[data-live=trials] li")).to_contain_text(
        re.compile(r"\+\d+ Elo .* 200 games")
    )
    look(page, "account")
    page.get_by_role("link", name="Version 8 against version 1").click()
    look(page, "private-match")
    page.locator(".games a").first.click()
    expect(page.locator("#log pre").first).to_contain_text("mine")
    assert contest.http.get(page.url).status_code == 404
    assert not any({"Ana v1", "Ana v8"} <= set(game["bots"]) for game in export(contest.out))

    page.goto(contest.url)
    expect(page.locator("main")).to_contain_text("leave out 1 that is not")
    page.get_by_role("link", name="Show every version").click()
    assert set(page.locator(".board tbody a").all_inner_texts()) == set(standings(contest.out))


def test_every_public_page_is_sound_and_the_rules_are_those_in_force(page, contest):
    wait_for(lambda: contest.games("planner") and contest.games("random"))
    page.goto(f"{contest.url}/rules")
    for words in (
        "beats only 2s",
        "No tribute is paid",
        "the southern rules",
        'preset = "southern"',
    ):
        expect(page.locator("main")).to_contain_text(words)
    chop = page.locator(".example", has=page.locator("[data-card=Ah]"))
    expect(chop).to_contain_text("Not allowed")
    look(page, "rules")
    for name in ("Final", "Play", "Leaderboard", "Cross-table"):
        page.get_by_role("link", name=name, exact=True).click()
        look(page, name.lower())
    expect(page.locator(".heat td[title]").first).to_have_attribute(
        "title", re.compile(r"against .*: \d+% .* in [\d,]+ games")
    )
    page.locator(".heat a").first.click()
    look(page, "versus")
    page.get_by_role("link", name="All their games").click()
    bot = page.locator(".mine bdi").first.inner_text()
    page.get_by_label("Result").select_option("lost")
    page.get_by_role("button", name="Search").click()
    expect(page).to_have_url(re.compile("result=lost"))
    assert set(page.locator(".mine").all_inner_texts()) <= {f"2 {bot}"}
    look(page, "games")
    page.goto(f"{contest.url}/bots/0")
    look(page, "bot")


def test_a_phone_shows_how_sure_a_lead_is(visit, contest):
    wait_for(lambda: contest.games("planner") and contest.games("random"))
    (page := visit(viewport=PHONE)).goto(contest.url)
    first = page.locator(".board tbody tr").first
    for cell, form in ((".span", r"\d+ (to|or) "), (".next", "%"), (".count", r"\d")):
        expect(first.locator(cell)).to_be_visible()
        expect(first.locator(cell)).to_contain_text(re.compile(form))
    assert first.locator(".bar").bounding_box()["width"] > 250


def test_the_projector_plays_games_with_no_hands(visit, contest):
    (page := visit(viewport=PROJECTOR)).goto(f"{contest.url}/tv")
    expect(page.locator("#said")).to_contain_text("plays")
    assert page.evaluate("document.documentElement.scrollHeight") <= PROJECTOR["height"]
    look(page, "tv")


def test_a_selection_freezes_nothing_and_a_hung_server_is_not_live(visit, contest):
    (page := visit()).goto(contest.url)
    (cross := visit()).goto(f"{contest.url}/cross")
    page.locator("h1").select_text()
    expect(page.locator("#count")).not_to_have_text(page.locator("#count").inner_text())
    assert page.evaluate("getSelection().toString()") == "Leaderboard"
    contest.process.send_signal(signal.SIGSTOP)
    try:
        for each in (page, cross):
            expect(each.locator("#pulse")).to_contain_text("not updated since")
    finally:
        contest.process.send_signal(signal.SIGCONT)
    expect(page.locator("#pulse")).to_have_text("live")


def test_a_bots_state_is_shown_everywhere_with_its_reason_and_no_reload(visit, contest, tmp_path):
    token = enter(page := visit(), contest, "Ben")
    # It passes its check, which plays two games of a match, and then faults in every match.
    frail = source("1 // (turn.welcome.games - 4) * 0")
    contest.submit(token, zipped({"bot.py": frail}))
    expect(page.locator("#version-1 p")).to_contain_text("It kept faulting (crash)")
    page.get_by_role("link", name="Version 1").click()
    expect(page.locator("#state")).to_contain_text("benched")
    expect(page.locator("main pre").first).to_contain_text("ZeroDivisionError")
    assert "benched for earlier" not in page.content()
    contest.host("disable", "Ben")
    contest.host("close")
    expect(page.locator("#state")).to_contain_text("The host has taken it off the ladder")
    expect(page.locator(".status")).to_contain_text("Submissions are closed")
    contest.host("reopen")
    (tmp_path / "bot.py").write_text(source())
    said = croupier(
        "submit", tmp_path, "--to", contest.url, env=os.environ | {"CROUPIER_TOKEN": token}
    )
    assert "passed its check, but is disabled" in said.stdout
