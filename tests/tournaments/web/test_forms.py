"""A form that was drawn before the contest changed, and what an invitation makes public."""

import gzip
import html
import re

import pytest

from tests.support import croupier, wait_for
from tests.tournaments.web.serving import bot_zip, served, signed_in

pytestmark = pytest.mark.sandbox


def form_in(page, mark):
    """Return the hidden fields of the first form that holds this text."""
    form = next(each for each in re.findall("(?s)<form.*?</form>", page) if mark in each)
    fields = re.findall('type="hidden" name="(.*?)" value="(.*?)"', form)
    return {name: html.unescape(value) for name, value in fields}


def as_host(contest):
    return signed_in(contest, re.search("#(\\w{40})", contest.host("host").stdout)[1])


def test_a_second_press_changes_nothing(tmp_path):
    with served(tmp_path) as contest:
        host, member = as_host(contest), signed_in(contest, contest.invite("Ana"))
        page, people = host.get("/host").text, host.get("/host/entrants").text
        display = form_in(member.get("/account").text, "/account/display") | {"display": "Zed"}
        forms = [form_in(page, 'value="code"'), form_in(people, 'value="renew"')]
        for form in [*forms, form_in(page, 'value="announce"') | {"text": "Hello"}]:
            assert "out of date" not in host.post("/host/act", data=form).text
            assert "out of date" in host.post("/host/act", data=form).text
        season = form_in(page, "/host/season") | {"game": "thirteen", "title": "Next"}
        assert "Season 1 is ending" in host.post("/host/season", data=season).text
        wait_for(lambda: "is at" in contest.log.read_text())
        refused = host.post("/host/season", data=season).text
        assert "out of date" in refused and "This is season 2" in refused
        member = signed_in(contest, contest.host("invite", "Ana", "--renew").stdout.strip())
        member.headers["sec-fetch-site"] = "same-origin"
        assert "out of date" in member.post("/account/display", data=display).text


def test_a_name_that_the_host_types_is_in_nothing_public(tmp_path):
    with served(tmp_path) as contest:
        contest.submit(contest.host("invite", "Ana Real").stdout.strip(), bot_zip())
        (bot,) = wait_for(lambda: [name for name in contest.bots() if name.endswith(" v1")])
        wait_for(lambda: contest.games(bot) >= 8)
        assert re.fullmatch(r"Entrant \d+ v1", bot) and "Real" not in contest.http.get("/").text
        contest.host("rename", "Ana Real", "Ana Realer")
    croupier("report", contest.out, "--out", tmp_path / "site")
    (published,) = (tmp_path / "site").rglob("*.gz")
    pages = b"".join(page.read_bytes() for page in (tmp_path / "site").rglob("*.html"))
    assert bot.encode() in (games := gzip.decompress(published.read_bytes()))
    assert b"Ana Real" not in games + pages
