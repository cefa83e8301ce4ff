"""Replays, in real browsers. A report has the same ones as the site, and needs no server."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import croupier, export, house, play
from tests.tournaments.web.browsing import (
    DESKTOP,
    PHONE,
    faces,
    in_both_browsers,
    is_on_screen,
    look,
)
from tournaments.records.rules_text import as_drawn

pytestmark = pytest.mark.browser

BOARD_IS_ONE_ROW = """() => {
    const cards = [...document.querySelectorAll("#table .centre .card")];
    const tops = cards.map((card) => card.getBoundingClientRect().top);
    return cards.length === 5 && Math.max(...tops) - Math.min(...tops) < 1;
}"""


def first_replay(page, out, name):
    site = out.parent / f"site-{name}"
    page.goto(croupier("report", out, "--out", site, "--replays", 1).stdout.split()[1])
    look(page, f"report-{name}")
    page.locator(".games a").first.click()
    expect(page.locator("#said")).to_contain_text("The deal")


def steps_steadily(page, moves):
    """The controls never move, and are above the fold."""
    for size in (PHONE, page.viewport_size):
        page.set_viewport_size(size)
        page.keyboard.press("Home")
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        box = page.locator("#forward").bounding_box()
        for _ in range(moves):
            page.mouse.click(box["x"] + 5, box["y"] + 5)
        expect(page.locator("#link")).to_contain_text(f"Move {moves} of")
        assert page.locator("#forward").bounding_box() == box and is_on_screen(page, "#view")


@in_both_browsers
def test_keys_and_the_address_follow_a_replay_and_its_other_rotation(page, finished, tmp_path):
    assert "already holds files" in croupier("report", finished, "--out", finished, code=2).stderr
    first_replay(page, finished, "thirteen")
    games = export(finished)
    assert faces(page) == 26
    page.keyboard.press("ArrowRight")
    expect(page.locator("#said")).to_contain_text(as_drawn(games[0]["moves"][0]["move"]))
    expect(page.locator("#twins .said")).to_contain_text(as_drawn(games[4]["moves"][0]["move"]))
    assert page.locator("#chances polyline[class^=seat]").count() == 2
    steps_steadily(page, 9)
    look(page, "replay-thirteen")

    page.locator("#view").focus()
    page.locator("#view").select_option("1")
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(re.compile("#move=8&view=1$"))
    assert 0 < faces(page) <= 13
    said, last = page.locator("#said").inner_text(), len(games[0]["moves"])
    page.reload()
    expect(page.locator("#said")).to_have_text(said)
    page.locator("#scrub").fill(str(last - 1))
    page.locator("#back").click()
    page.keyboard.press("Space")
    expect(page.locator("#table .wins .result")).to_have_text("1st")
    expect(page).to_have_url(re.compile(f"#move={last}&view=1$"))


def test_ten_seats_fit_and_names_stay_text(page, tmp_path):
    names = ["</script><b>x", "a very long name." * 5, *"cdefghij"]
    play(
        tmp_path,
        {name: house("random") for name in names},
        game="ledge",
        seats=10,
        rounds=1,
        duplicate=False,
    )
    first_replay(page, tmp_path / "out", "ledge")
    steps_steadily(page, 12)
    assert sorted(page.locator("#table .plate").all_text_contents()) == sorted(names)
    assert not page.locator("main b").count() and not faces(page)
    look(page, "replay-ledge")


@pytest.mark.parametrize(("game", "fourth"), [("hearts", 24), ("spades", 16)])
def test_a_whole_trick_is_drawn_before_its_players(page, tmp_path, game, fourth):
    bots = {
        name: house("planner")
        for name in ("North", "East", "South", "West")[: 4 if game == "hearts" else 2]
    }
    play(tmp_path, bots, game=game, seats=4, rounds=1, games=1)
    first_replay(page, tmp_path / "out", game)
    steps_steadily(page, fourth)
    trick = export(tmp_path / "out")[0]["moves"][fourth - 4 : fourth]
    for seat, card in (each.values() for each in trick):
        place = ("bottom", "left", "top", "right")[seat]
        expect(page.locator(f"#table .from-{place} .card")).to_have_attribute("data-card", card)
    expect(page.locator("#piles")).to_contain_text(as_drawn(trick[-1]["move"]))
    assert page.locator("#table .takes").count() == 1
    if game == "hearts":
        assert page.locator("#piles li", has_text="passed to").count() == 4
    else:
        assert (
            page.locator("#table .side-1").count() == 2
            and "bid" in page.locator("#table").inner_text()
        )
    look(page, f"replay-{game}")


@in_both_browsers
def test_poker_has_a_board_a_pot_and_bets(page, tmp_path):
    bots = {f"{name} {n}": house(name) for name in ("planner", "raiser", "caller") for n in (1, 2)}
    play(tmp_path, bots, game="holdem", seats=6, rounds=1, games=1)
    first_replay(page, tmp_path / "out", "holdem")
    expect(page.locator("#table .chip")).to_have_text(["bet 100", "bet 50", "pot 150"])
    steps_steadily(page, 14)
    assert page.locator("#table .centre .card").count() >= 3 and page.locator("#table .out").count()
    expect(page.locator("#table .dealer")).to_have_count(1)
    expect(page.locator("#chances h2")).to_have_text("Equity")
    page.keyboard.press("End")
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        # The table is drawn again for its new size, so wait until the board is in one row.
        page.wait_for_function(BOARD_IS_ONE_ROW)
        size = "stack => parseFloat(getComputedStyle(stack).fontSize)"
        assert page.locator("#table .stack").first.evaluate(size) >= 12
    look(page, "replay-holdem")


def test_a_game_in_words_is_replayed_as_each_seat_saw_it(page, tmp_path):
    play(tmp_path, game="openspiel:leduc_poker", rounds=1)
    first_replay(page, tmp_path / "out", "words")
    expect(page.locator("#table .words pre")).to_have_count(2)
    look(page, "replay-words-all")
    page.locator("#view").select_option("1")
    page.get_by_label("Forward one move").click()
    expect(page.locator("#table .words")).to_contain_text("[Observer: 1]")
    expect(page.locator("#said")).to_have_text("lowest moves")
    look(page, "replay-words")
    page.locator("#view").select_option("table")
    expect(page.locator("#table .words")).to_have_count(0)
