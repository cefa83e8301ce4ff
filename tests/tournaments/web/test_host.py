"""The host's whole path, from the roster to the marks, with no terminal after `serve`."""

import csv
import io
import re
import time
import zipfile
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from tests.support import croupier, sql, wait_for
from tests.tournaments.web.browsing import look, sign_in
from tests.tournaments.web.serving import bot_zip, csrf, proxied, served, signed_in
from tournaments.web.host import host_pages as host_pages

pytestmark = pytest.mark.browser

ROSTER = (
    "First name;Last name;Email address;Team\r\n"
    + "Ana;Ruiz;a@x;Aces\r\nBo;Lé;b@x;Aces\r\nCy;Oh;c@x;\r\n"
)


def saved(page, clicked):
    with page.expect_download() as download:
        clicked.click()
    return download.value.path().read_bytes()


@pytest.mark.parametrize("behind_proxy", [False, True])
def test_from_the_roster_to_the_marks(visit, tmp_path, behind_proxy):
    settings = {"final": True, "closes": "2099-07-01 17:00 Europe/London"}
    with (
        served(tmp_path, *["--behind-proxy"] * behind_proxy, contest=settings) as contest,
        proxied(contest, tmp_path) if behind_proxy else nullcontext([contest.url]) as (url, *_),
    ):
        shown = (lambda *_: None) if behind_proxy else look
        link = [contest.process.stdout.readline() for _ in range(2)][1].split()[-1]
        sign_in(
            host := visit(timezone_id="Asia/Tokyo", locale="en-GB"), link.replace(contest.url, url)
        )
        expect(host.locator(".status")).to_contain_text("1:00 GMT+9")
        host.get_by_role("button", name="Make a new code").click()
        host.get_by_label("News for every page").fill("<b>Good luck</b>")
        host.get_by_role("button", name="Announce").click()
        expect(host.locator(".news")).to_contain_text("<b>Good luck</b>")
        code = host.locator("#code").inner_text()
        shown(host, "host")
        host.get_by_role("link", name="Entrants").click()
        roster = {"name": "r.csv", "mimeType": "text/csv", "buffer": ROSTER.encode("cp1252")}
        host.get_by_label("A CSV or Excel file").set_input_files(roster)
        host.get_by_role("button", name="See what changes").click()
        sheet = saved(host, host.get_by_role("button", name="Get the links")).decode("utf-8-sig")
        host.get_by_role("link", name="Back to the entrants").click()
        ana, bo, _ = csv.DictReader(io.StringIO(sheet))
        assert bo["name"] == "Bo Lé" and bo["link"].startswith(url)

        contest.submit(ana["token"], bot_zip("max(turn.moves, key=lambda m: len(m.cards))"))
        sign_in(student := visit(), bo["link"])
        expect(student.locator("h1")).to_have_text("Aces")
        expect(student.locator("#version-1")).to_contain_text("yours")
        assert student.goto(f"{url}/host").status == 403
        student.get_by_label("The join code").fill(code.upper())
        student.get_by_label("Your name").fill("Dee")
        student.get_by_role("button", name="Join").click()
        dee = student.locator("#secret").inner_text().rpartition("#")[2]

        host.locator("summary", has_text="Dee").click()
        own = host.locator("details", has=host.locator("summary", has_text="Dee"))
        own.get_by_label("May submit until").fill("2100-01-01T09:00")
        shown(host, "host-entrants")
        own.get_by_role("button", name="Extend").click()
        expect(host.locator(".flash")).to_contain_text("Dee may submit until 1 Jan 2100, 09:00")
        host.get_by_role("link", name="Contest", exact=True).click()
        host.get_by_label("Closes").fill("2020-01-01T09:00")
        host.get_by_role("button", name="Set closing").click()
        expect(host.locator("[data-live=final]")).to_contain_text("Dee has an extension")
        assert contest.api("submissions", bo["token"], bot_zip()).status_code == 403
        assert contest.submit(dee, bot_zip())["status"] == "ready"
        host.get_by_role("link", name="Entrants").click()
        host.locator("summary", has_text="Dee").click()
        own.get_by_role("button", name="Extend").click()  # With no time, which ends it.

        student.goto(f"{url}/final")
        expect(student.locator(".winner")).to_contain_text("Aces v1")
        shown(student, "final-over")
        (tmp_path / "final.jsonl.gz").write_bytes(
            saved(student, student.get_by_role("link", name="final.jsonl"))
        )
        assert (
            "Verified 16 games"
            in croupier(*student.locator("pre").inner_text().split()[1:], cwd=tmp_path).stdout
        )
        student.locator(".heat a").first.click()
        expect(student.locator("main")).to_contain_text("the same cards in the same seat")
        student.locator(".games a").first.click()
        student.locator("#twins h3 a").click()
        expect(student.locator("#link")).to_contain_text("Move 0 of")

        for name in ("Builds", "Faults", "Disk", "Audit", "Record"):
            host.get_by_role("link", name=name, exact=True).click()
            if name == "Audit" and not behind_proxy:
                host.get_by_role("button", name="Run an audit").click()
                expect(host.locator("main")).to_contain_text("No pair stands out")
            shown(host, f"host-{name.lower()}")
        for words in (
            "Ana Ruiz: submitted Aces v1",
            "the clock: started the final",
            "1: made a new join",
        ):
            expect(host.locator("main")).to_contain_text(words)
        host.get_by_role("link", name="Contest", exact=True).click()
        marks = csv.DictReader(
            io.StringIO(saved(host, host.get_by_role("button", name="Marks")).decode("utf-8-sig"))
        )
        assert [
            (row["name"], row["rank"], row["status"], row["Email address"]) for row in marks
        ] == [
            ("Ana Ruiz", "1", "played", "a@x"),
            ("Bo Lé", "1", "played", "b@x"),
            ("Dee", "2", "played", ""),
            ("Cy Oh", "", "no submission", "c@x"),
        ]
        zipfile.ZipFile(
            io.BytesIO(saved(host, host.get_by_role("button", name="Feedback")))
        ).extractall(tmp_path)
        host_backup = saved(host, host.get_by_role("link", name="Backup"))
        host.goto((tmp_path / "Dee.html").as_uri())
        shown(host, "feedback")
    zipfile.ZipFile(io.BytesIO(host_backup)).extractall(tmp_path)
    assert "Verified 16 games" in croupier("verify", tmp_path / "contest" / "final").stdout
    assert "ladder's finished blocks" in croupier("verify", tmp_path / "contest").stdout
    sql(tmp_path / "contest", "UPDATE stretches SET secret = zeroblob(32) WHERE first_block = 1")
    assert "commitment" in croupier("verify", tmp_path / "contest", code=1).stderr


def test_no_entrant_reaches_the_hosts_pages_and_reads_are_limited(tmp_path):
    soon = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    with served(tmp_path, contest={"reads_per_minute": 600, "opens": soon}) as contest:
        (tmp_path / "roster.csv").write_text("Name\nAna\n")
        words = ("invite", "--from", tmp_path / "roster.csv")
        (ana,) = csv.DictReader(io.StringIO(contest.host(*words).stdout))
        assert ana["token"] not in (again := contest.host(*words).stdout) and again.endswith(
            "Ana,,,\n"
        )
        assert (
            "Submissions open on"
            in contest.api("submissions", ana["token"], bot_zip()).json()["error"]
        )
        entrant = signed_in(contest, ana["token"])
        form = {"csrf": csrf(entrant), "act": "close"}
        for route in host_pages.routes():
            for method in route.methods - {"HEAD"}:
                path = re.sub("{.*}", "1", route.path)
                assert entrant.request(method, path, data=form).status_code == 403, path
        token = contest.host("host").stdout.strip().rpartition("#")[2]
        assert contest.api("me", token).status_code == 401
        assert "The final" in signed_in(contest, token).get("/host").text
        reader = httpx.Client(base_url=contest.url, trust_env=False)
        refused = next(
            r for _ in range(3000) if (r := reader.get("/api/v1/bots")).status_code != 200
        )
        assert refused.status_code == 429 and reader.get("/healthz").status_code == 200
        time.sleep(int(refused.headers["retry-after"]))
        assert wait_for(lambda: reader.get("/").status_code == 200)
