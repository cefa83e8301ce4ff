import json
import os
import random
import re
import shutil
import signal
import sqlite3
import stat
import uuid
import zipfile
from collections import Counter
from contextlib import closing

import httpx
import pytest

from tests.support import (
    ROOT,
    croupier,
    export,
    sql,
    standings,
    start,
    wait_for,
    write_bot,
    zipped,
)
from tests.tournaments.web.serving import (
    HOUSE,
    MANIFEST,
    bot_zip,
    csrf,
    self_signed,
    served,
    signed_in,
    source,
)
from tournaments.contest.ladder.matchmaking import Candidate, choose_group, choose_pool
from tournaments.store.contest import reading

pytestmark = pytest.mark.sandbox


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    with served(tmp_path_factory.mktemp("contest"), contest={"upload": "1 MB"}) as running:
        yield running


def test_a_starter_is_submitted_and_rated_and_a_broken_version_leaves_it_playing(contest, tmp_path):
    token = contest.invite("Ana")
    croupier("new", "python", tmp_path / "bot")
    words, env = (
        ("submit", tmp_path / "bot", "--to", contest.url),
        os.environ | {"CROUPIER_TOKEN": token},
    )
    assert "Ana v1 is on the ladder" in croupier(*words, env=env).stdout
    wait_for(lambda: contest.games("Ana v1"))
    (tmp_path / "bot" / "bot.py").write_text(source("1 / 0"))
    assert "ZeroDivisionError" in croupier(*words, env=env, code=1).stdout
    assert contest.bots()["Ana v1"]["playing"] and "Ana v2" not in contest.bots()

    assert contest.submit(token, bot_zip())["bot"] == "Ana v3"
    wait_for(lambda: contest.games("Ana v3"))
    assert not contest.bots()["Ana v1"]["playing"]
    assert token.encode() not in b"".join(path.read_bytes() for path in contest.out.glob("*.db*"))
    assert contest.http.get("/healthz").text == "ok\n"


def link():
    member = zipfile.ZipInfo("key")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("archive", "status", "words"),
    [
        (
            lambda: zipped({"bot.toml": MANIFEST, "noise": random.randbytes(1_200_000)}),
            413,
            "limit of 1 MB",
        ),
        (
            lambda: zipped({"bot.toml": MANIFEST, "zeros": bytes(260 << 20)}),
            400,
            "unpacks to more than",
        ),
        (lambda: zipped({"bot.toml": MANIFEST, "../outside": ""}), 400, "leads outside"),
        (lambda: zipped({"bot.toml": MANIFEST, "..\\outside": ""}), 400, "leads outside"),
        (lambda: zipped({"bot.toml": MANIFEST, link(): "../../tournament.db"}), 400, "is a link"),
        (
            lambda: zipped({"bot.toml": MANIFEST, "a": "", "a/b": ""}),
            400,
            "both a file and a folder",
        ),
        (lambda: zipped({"bot.py": ""}), 400, "has no bot.toml, and its program is none"),
        (lambda: zipped({"bot.toml": "comand = 'x'"}), 400, "bot.toml, line 1: comand"),
        (lambda: zipped({"bot.toml": "command = '../../x'"}), 400, "a system one"),
        (lambda: b"not a zip", 400, "not a zip file"),
    ],
)
def test_a_bad_upload_is_refused_with_the_reason(contest, archive, status, words):
    response = contest.api("submissions", contest.invite(f"Careless {uuid.uuid4()}"), archive())
    assert response.status_code == status and words in response.json()["error"]
    assert str(contest.out) not in response.text and not list(contest.out.parent.rglob("outside"))


def test_a_zip_from_macos_with_an_enclosing_folder_works_and_is_built_in_the_sandbox(contest):
    manifest = f"{MANIFEST}build = 'echo made; test ! -e {contest.out} && echo sealed'".replace(
        "'", '"'
    )
    files = {
        "My Bot/bot.toml": manifest,
        "My Bot/bot.py": source(),
        "__MACOSX/My Bot/._bot.toml": "\0",
    }
    outcome = contest.submit(contest.invite("Mac"), zipped(files | {"My Bot/.DS_Store": ""}))
    assert outcome["status"] == "ready" and "made\nsealed" in outcome["output"]


def test_an_upload_that_upsets_its_own_build_fails_alone(contest):
    token = contest.invite("Odd")
    deep = "import os\nfor _ in range(3000): os.mkdir('d'); os.chdir('d')"
    files = {
        "bot.toml": f"{MANIFEST}build = 'python3 deep.py'",
        "bot.py": source(),
        "deep.py": deep,
    }
    assert contest.submit(token, zipped(files))["status"] == "failed"
    endless = 'command = ["python3", """' + ("x" * 10_000 + "\n") * 20 + '"""]'
    assert contest.submit(token, zipped({"bot.toml": endless}))["status"] == "failed"
    assert contest.submit(token, bot_zip())["status"] == "ready"


def test_only_its_author_sees_a_bots_source_logs_and_fault_details(contest):
    name = "<img src=x onerror=alert(1)>"
    mine, theirs = contest.invite(name), contest.invite("Snoop")
    archive = bot_zip(before="print('<b>my secret plan</b>')")
    key = contest.submit(mine, archive)["id"]
    wait_for(lambda: contest.games(f"{name} v1"))
    bot = contest.bots()[f"{name} v1"]["id"]
    wait_for(lambda: "secret plan" in contest.api(f"bots/{bot}/log", mine).text)
    assert contest.api(f"submissions/{key}/source", mine).content == archive
    for path in (f"submissions/{key}", f"submissions/{key}/source", f"bots/{bot}/log"):
        assert contest.api(path, theirs).status_code == 404
    author, snoop = signed_in(contest, mine), signed_in(contest, theirs)
    for path in (f"/account/source/{key}", f"/account/log/{bot}"):
        assert [each.get(path).status_code for each in (author, snoop, contest.http)] == [
            200,
            404,
            404,
        ]
    assert author.get(f"/account/log/{bot}").headers["content-type"].startswith("text/plain")
    assert "&lt;b&gt;my secret plan" in author.get("/account").text
    game = contest.api(f"bots/{bot}").json()["games"][0]
    for path in (
        "/",
        "/cross",
        f"/bots/{bot}",
        f"/games/{game['match']}/{game['number']}",
        "/account",
    ):
        page = snoop.get(path)
        assert (
            page.status_code == 200 and "<img" not in page.text and "secret plan" not in page.text
        )


def test_forms_refuse_requests_from_other_sites(contest):
    browser = signed_in(contest, contest.invite("Victim"))
    upload = {"url": "/account/upload", "files": {"bot": bot_zip()}}
    stranger = csrf(httpx.Client(base_url=contest.url, trust_env=False))
    assert (
        browser.post(**upload).status_code
        == browser.post(**upload, data={"csrf": stranger}).status_code
        == 403
    )
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    assert (
        browser.post(**upload, data={"csrf": csrf(browser)}, headers=elsewhere).status_code == 403
    )
    assert browser.post("/api/v1/submissions", content=bot_zip()).status_code == 401
    assert "Version 1" not in browser.get("/account").text
    assert "Sign in" in browser.post("/account/sign-out", data={"csrf": csrf(browser)}).text


def test_a_revoked_token_stops_working_and_a_disabled_bot_stops_playing(contest):
    token = contest.invite("Gone")
    browser = signed_in(contest, token)
    contest.host("revoke", "Gone")
    assert (
        contest.api("me", token).status_code == 401
        and "<h1>Sign in" in browser.get("/account").text
    )
    contest.host("disable", "random")
    wait_for(lambda: not contest.bots()["random"]["playing"])
    contest.host("enable", "random")
    wait_for(lambda: contest.bots()["random"]["playing"])
    assert "is taken" in contest.host("invite", "Ray", "--display", "Random", code=2).stderr


@pytest.mark.parametrize(
    "path",
    [
        "/bots/999",
        "/bots/x",
        f"/games/{'9' * 30}/1",
        "/games/1/0",
        "/cross?page=7",
        "/play/x",
        "/api/v1/nothing",
        "/static/%2e%2e/app.py",
    ],
)
def test_an_odd_address_is_a_404(contest, path):
    assert contest.http.get(path).status_code == 404


def test_a_persons_seat_is_sent_only_its_own_view(contest):
    browser = httpx.Client(base_url=contest.url, trust_env=False, follow_redirects=True)
    page = browser.post("/play", data={"rival": "searcher", "csrf": csrf(browser)})
    game = json.loads(re.search('application/json">(.*)</script>', page.text)[1])
    while not game["isOver"]:
        for scene in game["scenes"]:
            assert all(
                not cards
                for name, owner, _, cards in scene["piles"]
                if name == "aside" or (name, owner) == ("hand", 1)
            )
            assert not any(
                "searcher is dealt" in line and "13 cards" not in line for line in scene["said"]
            )
        move = {"move": game["moves"][-1]["text"], "step": game["step"]}
        game = browser.post(page.url, json=move).json()
        assert browser.post(page.url, json=move).status_code == 409
    assert game["step"] > 0 and not game["moves"]


def test_submissions_and_failed_logins_are_rate_limited(tmp_path):
    with served(tmp_path, contest={"submissions_per_hour": 1}) as contest:
        token = contest.invite("Eager")
        contest.submit(token, bot_zip())
        assert contest.api("submissions", token, bot_zip()).status_code == 429
        assert [contest.api("me", "guess").status_code for _ in range(12)] == [401] * 10 + [429] * 2


def test_no_game_and_no_log_is_shown_while_its_block_is_still_being_played(tmp_path):
    talkative = source("print('my hand', *turn.hand) or time.sleep(0.03) or 0", "import time")
    write_bot(tmp_path / "slow", talkative)
    with served(
        tmp_path,
        bots={"slow": {"path": "slow"}, "random": HOUSE["random"]},
        games=6,
        contest={"settle_games": 0, "games_per_minute": 1},
    ) as contest:

        def with_log():
            with reading(contest.out) as store:
                return store.count(), store.ladder.last_block(public=True), store.log(0)

        _, over, log = wait_for(lambda: (found := with_log())[0] >= 4 and found)
        early = export(contest.out)[0]
        path = f"games/{early['match']}/{early['number']}"
        assert contest.api(path).status_code == contest.http.get(f"/{path}").status_code == 404
        assert not contest.api("bots/0").json()["games"] and not over and not log
        wait_for(lambda: contest.api(path).status_code == 200)
        assert contest.api(path).json()["hands"] == early["hands"]
        wait_for(lambda: b"my hand" in with_log()[2])
    games = export(contest.out)
    assert len({str(game["hands"]) for game in games}) == len(games)


def test_after_kill_9_everything_is_there_and_a_backup_and_a_final_follow(tmp_path):
    with served(tmp_path) as contest:
        ana, ben = contest.invite("Ana"), contest.invite("Ben")
        contest.submit(ana, bot_zip())
        wait_for(lambda: contest.games("Ana v1"))
        before = export(contest.out)
        key = contest.api("submissions", ben, bot_zip("len(turn.moves) - 1")).json()["id"]
        contest.process.send_signal(signal.SIGKILL)
    with served(tmp_path, contest={"games_per_minute": 0}) as contest:
        assert contest.outcome(ben, key)["status"] == "ready"
        wait_for(lambda: contest.games("Ben v1") >= 32 and contest.bots()["Ana v1"]["playing"])
        after = export(contest.out)
        assert all(game in after for game in before)
        wait_for(
            lambda: (
                contest.api("standings").json()["standings"]
                == list(standings(contest.out).values())
            )
        )

        assert "still open" in contest.host("final", code=2).stderr
        contest.host("close")
        assert "closed" in contest.api("submissions", ana, bot_zip()).json()["error"]
        contest.host("final", "--rounds", 3)
        contest.host("final", "--rounds", 1, "--out", tmp_path / "elsewhere" / "final")
        assert "final-2" in contest.host("backup", "--out", tmp_path / "saved").stdout
        croupier("report", contest.out, "--out", tmp_path / "site", "--replays", 1)
        assert "Ana v1" in (tmp_path / "site" / "index.html").read_text()
        croupier("publish", contest.out, "--out", tmp_path / "ladder")
        assert "finished blocks" in croupier("verify", tmp_path / "ladder").stdout
    final = contest.out / "final"
    assert list(standings(final)) == ["Ben v1", "Ana v1"]
    assert "Verified 24 games" in croupier("verify", final).stdout
    assert not {str(game["hands"]) for game in export(final)} & {
        str(game["hands"]) for game in after
    }

    def dumped(folder):
        with closing(sqlite3.connect(folder / "tournament.db")) as database:
            return list(database.iterdump())

    # Every answer is read from these, so a copy with the same rows gives the same answers.
    (tmp_path / "cup.toml").unlink()
    saved = tmp_path / "saved"
    assert dumped(saved) == dumped(contest.out) and dumped(saved / "final") == dumped(final)
    assert dumped(saved / "final-2") == dumped(tmp_path / "elsewhere" / "final")
    assert "already holds every game" in croupier("contest", "final", saved, "--rounds", 3).stderr
    assert "contest.toml" in {path.name for path in saved.iterdir()}
    contest.host("invite", "Late")
    assert sql(contest.out, "PRAGMA journal_mode") == [("delete",)]


def test_a_remote_bot_plays_over_tls_on_fresh_deals_and_only_while_connected(tmp_path):
    certificate, key, trusting = self_signed(tmp_path)
    options = ("--tls-cert", certificate, "--tls-key", key)
    with served(
        tmp_path, *options, verify=trusting, start_time=2, contest={"games_per_minute": 6000}
    ) as contest:
        words = ("connect", write_bot(tmp_path / "bot", source()), "--to", contest.url)
        env = os.environ | {"CROUPIER_TOKEN": contest.invite("Far")}
        assert "certificate" in croupier(*words, env=env, code=1).stderr
        with start(*words, "--ca", tmp_path / "cert", env=env) as remote:
            try:
                wait_for(lambda: contest.games("Far (remote)") >= 24)
            finally:
                remote.terminate()
        wait_for(lambda: not contest.bots()["Far (remote)"]["playing"])
        with reading(contest.out) as store:
            last = store.stretches()[-1].last_block

        def all_closed():
            with reading(contest.out) as store:
                return (
                    all(s.revealed for s in store.stretches()[:last])
                    and len(store.stretches()) > last + 5
                )

        wait_for(all_closed)
    games = [game for game in export(contest.out) if "(remote)" in str(game["bots"])]
    assert len({str(game["hands"]) for game in games}) == len(games)
    assert sum(len(game["faults"]) for game in games) <= 2  # The games on its two open tables.
    assert max(game["block"] for game in games) <= last


def test_most_games_go_to_new_and_uncertain_bots():
    rng, seated = random.Random(0), Counter()
    field = [Candidate(str(n), 1300 + 8 * n, 10, 5000) for n in range(48)]
    field += [Candidate("new"), Candidate("unsure", 1500, 60, 150)]
    for _ in range(300):
        pool = choose_pool(rng, field, 4)
        seated.update(choose_group(rng, [each for each in field if each.name in pool], 4))
    assert seated["new"] > 290 and seated["unsure"] > 250 and len(seated) > 45


def test_two_bots_of_one_entrant_are_never_seated_together():
    rng = random.Random(0)
    field = [Candidate(name, family=name[0]) for name in ("A v1", "A v2", "A (remote)", "B", "C")]
    groups = [choose_group(rng, field, 3) for _ in range(100)]
    assert all(sorted(name[0] for name in group) == ["A", "B", "C"] for group in groups)
    assert len({name for group in groups for name in group}) == 5


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("low\u200fest", "is taken"),
        ("\u200b", "must be visible"),
        ("\u3164", "must be visible"),
        ("A\uffff", "control characters"),
        ("Ana v\u200b2", "like a version"),
    ],
)
def test_a_name_that_cannot_be_told_from_another_is_refused(contest, name, words):
    assert words in contest.host("invite", "Someone", "--display", name, code=2).stderr


@pytest.mark.parametrize("version", [1, 2])
def test_a_contest_in_each_format_is_still_served_whole(tmp_path, version):
    shutil.copytree(ROOT / "tests" / "formats" / f"contest-{version}", tmp_path / "out")
    before = export(tmp_path / "out")
    assert f"Verified {len(before)} games" in croupier("verify", tmp_path / "out").stdout
    entrants = croupier("contest", "entrants", tmp_path / "out").stdout
    assert re.search("Ana +valid +Ana v1", entrants) and ("Aces" in entrants) == (version > 1)
    with served(tmp_path) as contest:
        assert ("Welcome to the ladder" in contest.http.get("/").text) == (version > 1)
        assert contest.api("me", "sample-token").json()["submissions"][0]["bot"] == "Ana v1"
        earlier = sum("Ana v1" in game["bots"] for game in before)
        assert earlier and wait_for(lambda: contest.games("Ana v1") > earlier)
    assert export(tmp_path / "out")[: len(before)] == before
