"""One club's year in a real browser: the right person, a dispute, a strike and a second season."""

import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support import croupier, house, wait_for, write_tournament
from tests.tournaments.web.browsing import look, sign_in
from tests.tournaments.web.serving import bot_zip, served
from tests.tournaments.web.test_host import saved

pytestmark = pytest.mark.browser

FIRST = (
    "Ho\u0323 và tên,Sô\u0301 the\u0309\r\n"
    "Vu\u0303 Đư\u0301c Thă\u0301ng,1\r\nSam Lee,1001\r\nLê Hoà,3\r\nTotal,3\r\n"
)
SECOND = "Name,Student ID\nSam Lee,1002\nLê Hòa,4\nSam Lee,1001\n"
REAL_NAMES = ("Thắng", "Sam Lee", "Hoà", "Hòa")
STRONG = "max(turn.moves, key=lambda m: len(m.cards))"
WEAK = "turn.seed % len(turn.moves)"


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def preview(host, data, **columns):
    host.get_by_role("link", name="Entrants", exact=True).click()
    roster = {"name": "r.csv", "mimeType": "text/csv", "buffer": data}
    host.get_by_label("A CSV or Excel file").set_input_files(roster)
    for kind, heading in columns.items():
        host.get_by_label(f"Its column of {kind}").fill(heading)
    host.get_by_role("button", name="See what changes").click()
    return host.get_by_role("button", name="Get the links")


def person(host, label):
    host.get_by_role("link", name="Entrants", exact=True).click()
    (found := host.locator("details.person", has=host.get_by_text(label, exact=True))).locator(
        "summary"
    ).click()
    return found


def marks(host):
    host.get_by_role("link", name="Contest", exact=True).click()
    return {
        row["name"]: row for row in rows_of(saved(host, host.get_by_role("button", name="Marks")))
    }


def upload(page, archive):
    file = {"name": "bot.zip", "mimeType": "application/zip", "buffer": archive}
    page.get_by_label("A zip file of your bot").set_input_files(file)
    page.get_by_role("button", name="Upload").click()


@pytest.mark.timeout(900)
def test_a_club_lives_through_its_corrections(visit, tmp_path):
    settings = {"title": "Hội Tiến lên", "settle_games": 8, "games_per_minute": 30}
    keys = {"bots": {"lowest": house("lowest")}, "rounds": 12, "contest": settings}
    with served(tmp_path, rules={"preset": "southern"}, **keys) as contest:
        url, link = (
            contest.url,
            [contest.process.stdout.readline() for _ in range(2)][1].split()[-1],
        )
        sign_in(host := visit(timezone_id="Asia/Ho_Chi_Minh", locale="en-GB"), link)

        # Two rosters, each shown before it is applied.
        button = preview(host, FIRST.encode("cp1258"), names="Họ và tên", IDs="Số thẻ")
        expect(host.locator("#changes")).to_contain_text("New: Vũ Đức Thắng")
        links = saved(host, button)
        assert saved(host, button) == links and links.startswith("\ufeff".encode())
        thang, sam, _ = rows_of(links)
        button = preview(host, SECOND.encode())
        expect(host.locator("#summary")).to_contain_text("2 new, 0 changed and 1 unchanged")
        expect(host.locator("#twins")).to_contain_text("Lê Hòa and Lê Hoà look alike")
        look(host, "host-roster")
        other_sam, *_ = rows_of(saved(host, button))
        (twin := person(host, "Lê Hòa")).get_by_label("This cannot be undone").check()
        look(host, "host-people")
        twin.get_by_role("button", name="Remove").click()
        (hoa := person(host, "Lê Hoà")).get_by_label("Correct name").fill("Lê Thị Hoà")
        hoa.get_by_role("button", name="Rename").click()
        host.get_by_label("Name", exact=True).fill("Sam Lee")
        host.get_by_role("button", name="Invite").click()
        expect(host.locator(".flash")).to_contain_text("is in the contest already")

        # A member starts from the site's own starter, and chooses what to be called.
        (member := visit()).goto(f"{url}/rules")
        starter = saved(member, member.get_by_role("link", name="python", exact=True))
        zipfile.ZipFile(io.BytesIO(starter)).extractall(tmp_path)
        assert (
            'seats = 2\n\n[rules]\npreset = "southern"' in (tmp_path / "mybot/bot.toml").read_text()
        )
        croupier("play", tmp_path / "mybot", "--rounds", 1, "--out", tmp_path / "practice")
        croupier("publish", tmp_path / "practice", "--out", tmp_path / "practice.jsonl")
        practised = json.loads((tmp_path / "practice.jsonl").read_text().partition("\n")[0])[
            "setup"
        ]
        table = contest.api("contest").json()
        assert practised["rules"].items() <= table["rules"].items()
        assert practised["seats"] == table["seats"] and practised["rules"]["lockout"]
        wheel = member.locator("pre").first.inner_text().split()[2]
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--target"]
        subprocess.run([*pip, tmp_path / "installed", wheel], check=True)
        assert (tmp_path / "installed/tournaments/clients/go/bot.toml").is_file()
        sign_in(member, thang["link"])
        member.get_by_label("What everyone else sees you as").fill("Rồng")
        member.get_by_role("button", name="Change it").click()
        upload(member, bot_zip(WEAK))
        expect(member.locator("#version-1")).to_contain_text("yours")
        upload(member, bot_zip(WEAK))
        expect(member.locator(".flash")).to_have_text("Version 2 is accepted.")
        assert member.goto(f"{url}/account/upload").url == f"{url}/account"
        contest.submit(sam["token"], bot_zip(STRONG))
        wait_for(lambda: contest.games("Rồng v2"))

        # A dispute about one game.
        member.goto(f"{url}/games")
        member.locator(".games a").first.click()
        (game := tmp_path / "game.json").write_bytes(
            saved(member, member.get_by_text("Download this game"))
        )
        assert "Verified match" in croupier("verify", game).stdout
        assert "moves:" in croupier("ask", tmp_path / "mybot", game, 1).stdout
        (forged := json.loads(game.read_text()))["places"].reverse()
        game.write_text(json.dumps(forged))
        croupier("verify", game, code=1)

        # The deadline, and one extension.
        host.get_by_role("link", name="Contest", exact=True).click()
        host.get_by_role("button", name="Close now").click()
        host.get_by_label("Closes").fill("2099-01-01T09:00")
        host.get_by_role("button", name="Set closing").click()
        expect(host.locator(".flash")).to_contain_text("closed until you reopen them")
        for moment, words in (
            ("2020-01-01T09:00", "has passed"),
            ("2099-06-01T09:00", "09:00 GMT+7"),
        ):
            (late := person(host, "Sam Lee (1002)")).get_by_label("May submit until").fill(moment)
            late.get_by_role("button", name="Extend").click()
            expect(host.locator(".flash")).to_contain_text(words)
        sign_in(tardy := visit(), other_sam["link"])
        expect(tardy.locator("body")).not_to_contain_text("Submissions are closed")
        upload(tardy, bot_zip("0"))
        expect(tardy.locator("#version-1")).to_contain_text("yours")
        look(tardy, "account-extended")
        person(host, "Sam Lee (1002)").get_by_role("button", name="Extend").click()

        # A final, whose winner is struck and then let back in.
        host.get_by_role("link", name="Contest", exact=True).click()
        host.get_by_role("button", name="Start the final").click()
        winner = contest.api("me", sam["token"]).json()["entrant"]
        (public := visit()).goto(f"{url}/final")
        expect(public.locator(".winner")).to_have_text(
            f"{winner} v1 won the final.", timeout=180_000
        )
        assert marks(host)["Sam Lee (1001)"]["rank"] == "1"
        (cheat := person(host, "Sam Lee (1001)")).get_by_label("A reason").fill("It is a copy.")
        cheat.get_by_role("button", name="Disqualify").click()
        expect(public.locator("main")).to_contain_text(f"disqualified {winner}: It is a copy.")
        expect(public.locator(".board")).not_to_contain_text(winner)
        look(public, "final-struck")
        rows = marks(host)
        assert [rows["Sam Lee (1001)"][key] for key in ("status", "rank")] == ["disqualified", ""]
        others = [rows[name] for name in ("Sam Lee (1002)", "Vũ Đức Thắng")]
        assert min(row["rank"] for row in others) == "1"
        assert [row["games"] for row in others] == ["96", "96"]
        assert rows["Vũ Đức Thắng"]["submission"] == "Vũ Đức Thắng v2" and len(rows) == 4
        wait_for(lambda: not contest.games(f"{winner} v1"))
        contest.host("disqualify", "1001", "--undo")
        expect(public.locator(".winner")).to_contain_text(f"{winner} v1 won")
        contest.host("final", "--out", contest.out / "final-2", "--rounds", 1)

        # A new season from the site, and a third from the command line.
        host.get_by_role("link", name="Contest", exact=True).click()
        host.get_by_text("Start season 2").click()
        host.get_by_label("Title").fill("Mùa hai")
        host.get_by_label("Rules, one on each line").fill('preset = "house"')
        look(host, "host-season")
        host.get_by_role("button", name="End this season").click()
        expect(host.locator("main")).to_contain_text("This is season 2", timeout=60_000)
        wait_for(lambda: "Mùa hai" in contest.log.read_text())
        wait_for(lambda: contest.games("Rồng v2"))
        assert contest.api("contest").json()["rules"] != table["rules"]
        assert "Rồng v1" not in contest.bots()
        member.goto(f"{url}/account")
        expect(member.locator("#version-1")).to_contain_text("from an earlier season")
        third = write_tournament(
            tmp_path, keys["bots"], "third.toml", game="ledge", contest={"title": "Mùa ba"}
        )
        contest.host("season", third)
        wait_for(lambda: contest.games("Rồng v2") and contest.api("contest").json()["season"] == 3)
        public.goto(f"{url}/seasons")
        look(public, "seasons")
        public.get_by_role("link", name="Final 1").click()
        expect(public.locator(".winner")).to_have_text(f"{winner} v1 won the final.")
        public.locator(".games a").first.click()
        expect(public.locator("#link")).to_contain_text("Move 0 of")
        paths = (
            "/?all",
            "/seasons/1/ladder",
            "/seasons/1/finals/2",
            "/api/v1/bots",
            "/play",
            "/tv/game",
        )
        texts = [contest.http.get(path).raise_for_status().text for path in paths]
        contest.host("backup", "--out", tmp_path / "saved")

    # The archive, from the backup.
    croupier("report", tmp_path / "saved", "--out", site := tmp_path / "site", "--replays", 2)
    public.goto((site / "index.html").as_uri())
    expect(public.locator("h1")).to_have_text("Mùa ba")
    expect(public.locator("#season-1")).to_contain_text(f"{winner} v1 won the final.")
    look(public, "archive")
    public.get_by_role("link", name="Final 1").click()
    public.locator(".games a").first.click()
    expect(public.locator("#link")).to_contain_text("Move 0 of")
    files = list(site.rglob("*.jsonl.gz"))
    assert len(files) == 5
    for file in files:
        croupier("verify", file)
        texts.append(gzip.decompress(file.read_bytes()).decode("unicode_escape"))
    texts += [page.read_text() for page in site.rglob("*.html")]
    assert not [name for name in REAL_NAMES for each in texts if name in each]
