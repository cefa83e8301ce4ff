"""What goes wrong in one part of a contest stays there."""

import socket
import sqlite3
import time
from contextlib import closing, suppress

import h2.config
import h2.connection
import httpx
import pytest

from tests.support import sql, stored_games, wait_for
from tests.tournaments.web.serving import bot_zip, proxied, served, signed_in

pytestmark = pytest.mark.sandbox


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    with served(tmp_path_factory.mktemp("contest"), "--behind-proxy") as running:
        yield running


def goes_on(contest):
    before = contest.games("lowest")
    return contest.http.get("/").status_code == 200 and wait_for(
        lambda: contest.games("lowest") > before
    )


def test_an_http2_request_with_a_bare_accent_ends_only_its_connection(contest):
    speaker = h2.connection.H2Connection(h2.config.H2Configuration(validate_outbound_headers=False))
    speaker.initiate_connection()
    head = {":method": "GET", ":scheme": "http", ":authority": "x", ":path": "/bots/Zoë"}
    speaker.send_headers(1, list(head.items()), end_stream=True)
    with socket.create_connection(("127.0.0.1", contest.port), 30) as caller:
        caller.sendall(speaker.data_to_send())
        while caller.recv(65536):
            pass
    assert goes_on(contest)


def test_a_signed_out_upload_that_outlasts_the_discard_ends_only_its_connection(contest):
    head = b"POST /account/upload HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000\r\n\r\n"
    with socket.create_connection(("127.0.0.1", contest.port), 30) as caller, suppress(OSError):
        caller.sendall(head)
        for _ in range(1200):
            caller.sendall(b"x" * 1000)
            time.sleep(0.01)
    assert goes_on(contest)


def test_a_locked_store_holds_up_no_page_and_loses_nothing(contest):
    token = contest.invite("Patient")
    with closing(sqlite3.connect(contest.out / "tournament.db", timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        before, until = stored_games(contest.out), time.monotonic() + 2.5
        while time.monotonic() < until:
            assert contest.api("me", token).status_code == 200
            time.sleep(0.1)
    assert "Sign out" in signed_in(contest, token).get("/account").text
    assert wait_for(lambda: stored_games(contest.out) > before)
    numbers = sql(contest.out, "SELECT count(*), max(id % 1000) FROM games GROUP BY id / 1000")
    assert all(count == last for count, last in numbers)


def test_background_tasks_and_pages_that_fail_are_logged_and_start_again(contest):
    sql(contest.out, *(f"ALTER TABLE {t} RENAME TO gone_{t}" for t in ("disabled", "submissions")))
    try:
        wait_for(lambda: "the ladder failed" in contest.log.read_text())
        wait_for(lambda: "the queue of submissions failed" in contest.log.read_text())
        assert contest.api("me", contest.invite("Early")).status_code == 503
    finally:
        sql(
            contest.out,
            *(f"ALTER TABLE gone_{t} RENAME TO {t}" for t in ("disabled", "submissions")),
        )
    assert contest.submit(contest.invite("Later"), bot_zip())["status"] == "ready"
    assert goes_on(contest)


def test_behind_a_proxy_that_passes_no_host_no_loopback_address_is_given_out(contest):
    assert "127.0.0.1" not in contest.http.get("/rules").text
    assert contest.http.get("/play/").headers["location"] == "/play"
    assert contest.api("contest").json()["referee"] is None
    told = {"X-Forwarded-Host": "club.example", "X-Forwarded-Proto": "https"}
    assert "--to https://club.example<" in contest.http.get("/rules", headers=told).text


def test_the_manuals_proxy_configuration_works(contest, tmp_path):
    with proxied(contest, tmp_path) as (url, trusting):
        browser = httpx.Client(base_url=url, verify=trusting, trust_env=False, timeout=60)
        assert f"--to {url}<" in browser.get("/rules").text
        assert browser.get("/play/", follow_redirects=True).url == f"{url}/play"
        assert "Secure" in httpx.get(f"{url}/account", verify=trusting).headers["set-cookie"]
        signed = {"Authorization": f"Bearer {contest.invite('Large')}"}
        reply = browser.post("/api/v1/submissions", headers=signed, content=bytes(20 << 20))
        assert "not a zip file" in reply.json()["error"]
