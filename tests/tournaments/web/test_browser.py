"""The site in real Chromium. Set SCREENSHOTS to a folder to keep a picture of every page."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import BAD_BOTS, croupier, export, house, need, play, wait_for, zipped
from tests.tournaments.web.serving import HOUSE, bot_zip, served

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need("Chromium", chromium)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport=DESKTOP, reduced_motion="reduce")
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on(
            "request", lambda r: re.match("file:|http://127.0.0.1", r.url) or problems.append(r.url)
        )
        yield page
        assert not problems


def look(page, name):
    """No page may scroll sideways, on a desk or on a phone."""
    for size, scheme, suffix in ((PHONE, "dark", "-phone"), (DESKTOP, "light", "")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}{suffix}.png"), full_page=True)


def faces(page):
    return page.locator(".seat .card[data-card]").count()


def test_from_signing_in_to_a_rating_a_replay_and_a_game(page, tmp_path):
    croupier("new", "python", tmp_path / "starter")
    archive = shutil.make_archive(tmp_path / "upload", "zip", tmp_path, "starter")
    with served(tmp_path, bots=HOUSE | {"planner": house("planner")}, seats=4) as contest:
        page.goto(f"{contest.url}/account")
        look(page, "sign-in")
        page.get_by_label("The token").fill(contest.invite("Ana"))
        page.keyboard.press("Enter")
        page.get_by_label("A zip file").set_input_files(archive)
        page.get_by_role("button", name="Upload").click()
        expect(page.locator(".submission .elo")).to_be_visible()  # With no reload.
        look(page, "account")

        page.get_by_role("link", name="Leaderboard").click()
        expect(page.locator(".board tr", has_text="Ana v1").locator(".elo")).to_have_text(
            re.compile(r"\d{3}")
        )
        counted = page.locator("h1 + p").inner_text()
        expect(page.locator("h1 + p")).not_to_have_text(counted)
        look(page, "leaderboard")
        for name in ("Cross-table", "Rules", "Leaderboard"):
            page.get_by_role("link", name=name).click()
            look(page, name.lower())
        page.locator(".board").get_by_role("link", name="Ana v1").click()
        look(page, "bot")

        page.get_by_role("link", name=re.compile("game 1")).first.click()
        expect(page.locator("#link")).to_contain_text("Move 0 of")
        assert faces(page) == 52
        for _ in range(9):
            page.keyboard.press("ArrowRight")
        page.get_by_label("Back one move").click()
        look(page, "replay")
        page.locator("#view").select_option("2")
        assert page.url.endswith("#move=8&view=2") and 0 < faces(page) <= 13
        said = page.locator("#said").inner_text()
        page.reload()
        expect(page.locator("#said")).to_have_text(said)
        page.get_by_role("button", name="Play").click()
        expect(page.locator("#link")).not_to_contain_text(re.compile("Move [89] "))
        page.locator("#scrub").fill(page.locator("#scrub").get_attribute("max"))
        expect(page.locator("#table")).to_contain_text("place 1")

        page.get_by_role("link", name="Play").click()
        look(page, "lobby")
        page.get_by_role("button", name="Deal").click()
        ready = page.locator("#hint:enabled:visible, #others button:enabled, #again:visible")
        picked = False
        while ready.first.wait_for() or not page.locator("#again").is_visible():
            if page.locator("#hint").is_disabled():
                page.keyboard.press("Enter")  # Pass has the focus.
                continue
            page.get_by_role("button", name="Suggest").click()
            if not picked:
                look(page, "seat")
                page.locator("[aria-pressed=true]").first.click(position={"x": 6, "y": 30})
                expect(page.locator("#play")).to_be_disabled()
                page.keyboard.press("Space")
                page.keyboard.press("Enter")
                picked = True
            else:
                page.locator("#play").click()
        expect(page.locator("#said")).to_contain_text("You finish in place")


def test_a_report_opens_from_disk(page, finished, tmp_path):
    page.goto(
        croupier("report", finished, "--out", tmp_path / "site", "--replays", 3).stdout.split()[1]
    )
    expect(page.locator(".board tbody th").first).to_have_text("planner")
    assert page.locator(".games a").count() == 3 and page.locator(".heat td[title]").count() == 6
    look(page, "report")
    page.locator(".games a").first.click()
    expect(page.locator("#said")).to_have_text("The deal")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#said")).to_contain_text(export(finished)[0]["moves"][0]["move"])
    page.get_by_role("link", name="Cross-table").click()
    assert page.locator(".heat td[title]").count() == 6
    assert "holds other files" in croupier("report", finished, "--out", tmp_path, code=2).stderr


def test_any_game_is_drawn_from_its_piles_and_names_stay_text(page, tmp_path):
    names = ["</script><b>x", "a very long name " * 5, *"cdefg"]
    play(tmp_path, {name: house("random") for name in names}, game="ledge", seats=7, rounds=1)
    page.goto(croupier("report", tmp_path / "out", "--out", tmp_path / "site").stdout.split()[1])
    look(page, "report-ledge")
    page.locator(".games a").first.click()
    for _ in range(3):
        page.get_by_label("Forward one move").click()
    expect(page.locator("#link")).to_contain_text("Move 3 of")
    assert sorted(page.locator(".plate").all_text_contents()) == sorted(names)
    assert not page.locator("main b").count() and not faces(page)
    look(page, "replay-ledge")


def test_a_poker_contest_takes_an_acpc_player_and_a_person_chooses_a_raises_size(page, tmp_path):
    manifest = 'command = ["python3", "bot.py", "c"]\nprotocol = "acpc"\n'
    archive = zipped({"bot.toml": manifest, "bot.py": (BAD_BOTS / "acpc_player.py").read_text()})
    bots = {name: house(name) for name in ("planner", "raiser")}
    with served(tmp_path, bots=bots, game="holdem", games=8) as contest:
        assert contest.submit(contest.invite("Ana"), archive)["status"] == "ready"
        wait_for(lambda: contest.games("Ana v1"))
        page.goto(contest.url)
        expect(page.locator(".board thead")).to_contain_text("bb/100")
        expect(page.locator(".board tr", has_text="Ana v1")).to_contain_text("±")
        look(page, "leaderboard-holdem")
        page.locator(".board").get_by_role("link", name="Ana v1").click()
        look(page, "bot-holdem")
        page.get_by_role("link", name=re.compile("game 1")).first.click()
        for words in ("pot 150", "stack 19,900", "bet 100", "button"):
            expect(page.locator("#table")).to_contain_text(words)

        page.goto(f"{contest.url}/play")
        page.locator("input[value=caller]").check()
        page.get_by_role("button", name="Deal").click()
        page.get_by_label("Raise: from 200 to 20000").fill("1234")
        page.get_by_role("button", name="Raise").click()
        expect(page.locator("#table")).to_contain_text("pot 2,468")
        assert page.locator(".centre .card[data-card]").count() == 3 and faces(page) == 2
        look(page, "seat-holdem")
        page.get_by_label("Raise: from 100 to 18766").fill("18766")
        page.keyboard.press("Enter")
        expect(page.locator("#said")).to_contain_text("with a score of")
        assert faces(page) == 4


def test_a_contest_with_partners_rates_each_side_and_takes_no_remote_bots(page, tmp_path):
    bots = {name: house(name) for name in ("planner", "random")}
    with served(tmp_path, bots=bots, game="spades", seats=4, games=2) as contest:
        assert contest.submit(contest.invite("Ana"), bot_zip())["status"] == "ready"
        wait_for(lambda: contest.games("Ana v1"))
        assert contest.api("contest").json()["referee"] is None
        assert "score_low" in contest.api("standings").json()["standings"][0]
        page.goto(f"{contest.url}/bots/{contest.bots()['Ana v1']['id']}")
        page.get_by_role("link", name=re.compile("game 2")).first.click()
        page.locator("#scrub").fill("26")
        expect(page.locator(".plate", has_text="Ana v1")).to_have_count(2)
        look(page, "replay-spades")


def test_a_game_in_words_is_replayed_as_each_seat_saw_it(page, tmp_path):
    play(tmp_path, game="openspiel:leduc_poker", rounds=1)
    page.goto(croupier("report", tmp_path / "out", "--out", tmp_path / "site").stdout.split()[1])
    page.locator(".games a").first.click()
    page.locator("#view").select_option("1")
    page.get_by_label("Forward one move").click()
    expect(page.locator(".words")).to_contain_text("[Observer: 1]")
    expect(page.locator("#said")).to_have_text("lowest moves")
    look(page, "replay-words")
    page.locator("#view").select_option("table")
    expect(page.locator(".words")).to_have_count(0)
