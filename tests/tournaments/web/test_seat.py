"""A person's seat, in real browsers."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import (
    BAD_BOTS,
    ROOT,
    export,
    free_port,
    house,
    start,
    wait_for,
    write_bot,
    zipped,
)
from tests.tournaments.web.browsing import (
    PHONE,
    faces,
    in_both_browsers,
    is_on_screen,
    look,
    play_a_move,
    sit,
)
from tests.tournaments.web.serving import MANIFEST, bot_zip, served, source

pytestmark = pytest.mark.browser

PLACE = "button => [button.offsetLeft, button.offsetTop]"
IDLE = {"settle_games": 0, "games_per_minute": 1}


@in_both_browsers
def test_a_match_teaches_its_game_and_outlasts_a_restart_and_a_second_tab(visit, tmp_path):
    page, port = visit(), free_port()
    with served(tmp_path, "--port", port, games=2, contest=IDLE) as contest:
        sit(page, contest, "lowest")
        cards = page.locator("button.card")
        for card in (cards.first, cards.last):
            card.click(position={"x": 6, "y": 30})
        expect(page.locator("#prompt")).to_contain_text("not a pair, a triple, a run or a chop")
        expect(page.locator("#play")).to_be_disabled()
        page.keyboard.press("Enter")
        expect(page.locator("[aria-pressed=true]")).to_have_count(2)
        expect(page.locator("#prompt")).to_contain_text("not a pair, a triple, a run or a chop")
        assert page.locator("button.card[tabindex='0']").count() == 1
        look(page, "seat-thirteen")
        page.set_viewport_size(PHONE)
        wait_for(lambda: is_on_screen(page, "#hint"), 10)
        box = page.locator("#hint").evaluate(PLACE)
        assert (
            is_on_screen(page, "#hint")
            and page.locator(".bottom .slot").first.bounding_box()["width"] >= 44
        )
        play_a_move(page)
        expect(page.locator("#prompt")).to_contain_text(
            re.compile("(Beat|Nothing beats) the single .*[♠♣♦♥]")
        )
        assert page.locator("#hint").evaluate(PLACE) == box
        page.get_by_role("button", name="Pass").click()
        expect(page.locator("#log li", has_text="Guest passes")).to_have_count(1)
        second_click = "button => button.dispatchEvent(new MouseEvent('click', {detail: 2}))"
        page.get_by_role("button", name="Pass").evaluate(second_click)
        expect(page.locator("#prompt")).not_to_be_empty()
        assert page.locator("#log li", has_text="Guest passes").count() == 1
        log = page.locator("#log").inner_text()
    with served(tmp_path, "--port", port, games=2, contest=IDLE) as contest:
        (other := page.context.new_page()).goto(f"{contest.url}/play")
        other.get_by_role("link", name="Go on with your match against lowest").click()
        expect(other.locator("#log")).to_have_text(log, use_inner_text=True)
        while play_a_move(other):
            pass
        page.bring_to_front()
        expect(page.locator("#prompt")).to_contain_text("this game")
        page.get_by_role("button", name="Next game").click()
        expect(page.locator("#sheet h2")).to_have_text("Game 2 of 2")
        while play_a_move(page):
            pass
        won = page.locator("#log li", has_text=re.compile("Guest is out, in place 1")).count()
        expect(page.locator("#prompt")).to_have_text(
            [
                "lowest wins the match, 2 games to 0.",
                "The match is tied, at 1 game each.",
                "You win the match, 2 games to 0.",
            ][won]
        )
        expect(page.locator("#sheet td:last-child")).to_have_text([str(won), str(2 - won)])


def test_three_cards_are_passed_at_once_to_an_entrants_bot(page, tmp_path):
    with served(
        tmp_path, game="hearts", seats=4, contest=IDLE, bots={"lowest": house("lowest")}
    ) as contest:
        contest.submit(contest.invite("Ana"), bot_zip("len(turn.moves) - 1"))
        wait_for(lambda: contest.bots().get("Ana v1", {}).get("playing"))
        page.goto(f"{contest.url}/play")
        page.get_by_label("Which one").select_option("Ana v1")
        page.get_by_role("button", name="Deal").click()
        expect(page.locator("#prompt")).to_have_text("Choose three cards to pass to the left.")
        suits = [card.get_attribute("data-card")[1] for card in page.locator("button.card").all()]
        assert suits == sorted(suits, key="cdsh".index)
        page.keyboard.press("Space")
        expect(page.locator("#prompt")).to_have_text("You have chosen 1 of 3.")
        play_a_move(page)
        expect(page.locator("#piles")).to_contain_text("Ana v1 [3] passed to Guest")
        expect(page.locator("#said")).to_contain_text(re.compile("You receive .* from Ana v1"))
        expect(page.locator(".bottom .received")).to_have_count(3)
        for _ in range(3):
            play_a_move(page)
        expect(page.locator("#prompt")).not_to_be_empty()
        look(page, "seat-hearts")
        assert faces(page) == 10 and "forfeits" not in page.locator("#log").inner_text()
    assert not export(contest.out)


def test_a_game_with_no_choices_can_be_played_on_or_skipped(page, tmp_path):
    with served(tmp_path, game="ledge", contest=IDLE) as contest:
        sit(page, contest, "lowest")
        page.get_by_role("button", name="Play on").click()
        expect(page.locator("#log li").nth(6)).to_be_attached()
        held = []
        page.route(page.url, lambda route: held.append(route), times=1)
        wait_for(lambda: page.wait_for_timeout(50) or held)
        page.get_by_role("button", name="Skip ahead").click()  # While a move is on its way.
        held[0].continue_()
        expect(page.locator("#prompt")).to_contain_text(re.compile("wins? the match|is tied"))
        look(page, "seat-ledge")


@in_both_browsers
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
        sit(page, contest, "caller")
        expect(page.locator("#prompt")).to_have_text("The pot is 200, and you may check.")
        page.get_by_label("Raise to: from 200 to 20,000").press("Control+a")
        page.keyboard.type("1234")
        page.locator("button.card").first.click()
        expect(page.get_by_label("The amount")).to_have_value("1234")
        page.get_by_role("button", name="Raise").click()
        expect(page.locator("#table")).to_contain_text("pot 2,468")
        assert page.locator(".centre .card[data-card]").count() == 3 and faces(page) == 2
        look(page, "seat-holdem")
        amount = page.get_by_label("Raise to: from 100 to 18,766")
        for size, chips in (("½ pot", "1234"), ("Pot", "2468"), ("All in", "18766")):
            page.get_by_role("button", name=size, exact=True).click()
            expect(amount).to_have_value(chips)
        amount.press("Enter")
        expect(page.locator("#prompt")).to_contain_text(re.compile(r"\+20,000 chips|is tied"))
        expect(page.locator("#said")).to_contain_text(re.compile("Guest has .*; caller has"))
        assert faces(page) == 4
        look(page, "seat-showdown")
        page.keyboard.press("Enter")
        expect(page.locator("#prompt")).to_contain_text("to call")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Call 50").click()
        expect(page.locator(".centre .card[data-card]")).to_have_count(3)


def test_a_contest_with_partners_rates_each_side_and_a_person_bids(page, tmp_path):
    bots = {name: house(name) for name in ("planner", "random")}
    with served(tmp_path, bots=bots, game="spades", seats=4, games=2) as contest:
        assert contest.submit(contest.invite("Ana"), bot_zip())["status"] == "ready"
        wait_for(lambda: contest.games("Ana v1"))
        assert contest.api("contest").json()["referee"] is None
        assert "score_low" in contest.api("standings").json()["standings"][0]
        page.goto(f"{contest.url}/bots/{contest.bots()['Ana v1']['id']}")
        page.get_by_role("link", name=re.compile("game 2")).first.click()
        expect(page.locator("#chances")).to_be_visible()
        expect(page.locator(".plate", has_text="Ana v1")).to_have_count(2)
        sit(page, contest, "planner")
        page.get_by_label("Your move").select_option("bid 3")
        expect(page.locator("#prompt")).to_contain_text("planner [2] is your partner")
        look(page, "seat-spades")
        page.get_by_role("button", name="Choose").click()
        expect(page.locator(".bottom")).to_contain_text("bid 3")


def test_the_seat_says_when_the_site_is_back_and_when_a_rival_forfeits(page, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/bot.toml").write_text(MANIFEST)
    (tmp_path / "own/bot.py").write_text(source("999"))
    bots = {"stubborn": {"path": "own"}}
    with served(tmp_path, bots=bots, contest=IDLE) as contest:
        wait_for(lambda: contest.bots()["stubborn"]["playing"])
        page.goto(f"{contest.url}/play?rival=stubborn")
        page.get_by_role("button", name="Deal").click()
        page.route(page.url, lambda route: route.abort(), times=1)
        play_a_move(page)
        expect(page.locator("#prompt")).to_contain_text("The site cannot be reached")
        expect(page.locator("#prompt")).not_to_contain_text("The site cannot be reached")
        while not page.locator(".fault").count():
            assert play_a_move(page)
        expect(page.locator(".top .fault")).to_have_text("forfeited")
        expect(page.locator("#log")).to_contain_text("stubborn forfeits (illegal)")


def test_an_author_plays_their_own_bot_at_a_game_from_a_file_and_then_reads_its_notes(
    visit, tmp_path
):
    source = (
        "from croupier_bot import run\n"
        "def choose(turn):\n"
        "    print('I hold', turn.hand)\n"
        "    turn.note('<i>cheap</i>')\n"
        "    return 0\n"
        "run(choose)"
    )
    bot, game, page = (
        write_bot(tmp_path / "mine", source),
        ROOT / "examples" / "night_market.py",
        visit(),
    )
    with start("play", bot, "--me", "--game", game, "--seats", 3) as run:
        try:
            address = re.search(r"http://127\S+", run.stdout.readline())[0]
            assert page.request.get(address + "x").status == 404
            page.goto(address)
            for left in range(6, 0, -1):
                expect(page.locator("button.card")).to_have_count(left, timeout=60_000)
                expect(page.locator("#hint")).to_be_enabled()
                assert "I hold" not in page.request.get(f"{address}/position").text()
                if left == 6:
                    look(page, "seat-own-bot")
                page.locator("#hint").click()
                page.locator("#play").click()
            expect(page.locator("#remarks")).to_contain_text(re.compile("<i>cheap</i>\nI hold"))
            look(page, "seat-own-bot-over", audit=False)
            page.get_by_role("link", name="New match").click()
            expect(page.locator("button.card")).to_have_count(6)
        finally:
            run.terminate()
