"""A contest looks after itself: its health, its backups, and being put online."""

import os
import shutil
import signal
import ssl
import subprocess
import sys
import time
from types import SimpleNamespace

import httpx
import pytest
import trio

from tests.support import (
    ROOT,
    croupier,
    export,
    free_port,
    house,
    need,
    sql,
    start,
    wait_for,
    write_bot,
    write_tournament,
)
from tests.tournaments.web.serving import HOUSE, bot_zip, served, signed_in, source
from tournaments.bots.sandbox import bubblewrap
from tournaments.config.contest import read_contest
from tournaments.contest import backups, health
from tournaments.model.errors import Failure, InputError
from tournaments.model.setup import ContestSettings
from tournaments.store.contest import changing


def hurried(folder, *statements):
    """Return an environment in which a server runs these statements first."""
    (site := folder / "hurried").mkdir()
    lines = ["import sys", "if 'serve' in sys.orig_argv:", *(f"    {each}" for each in statements)]
    (site / "sitecustomize.py").write_text("\n".join(lines))
    return os.environ | {"PYTHONPATH": str(site)}


@pytest.mark.sandbox
def test_health_fails_while_the_ladder_and_the_queue_cannot_work_and_then_recovers(tmp_path):
    env = hurried(tmp_path, "from tournaments.contest import health", "health.STALL_SECONDS = 3")
    with served(tmp_path, env=env, start_time=9) as contest:
        tables = ("disabled", "submissions")
        assert wait_for(lambda: contest.http.get("/healthz").text == "ok\n")
        sql(contest.out, *(f"ALTER TABLE {each} RENAME TO gone_{each}" for each in tables))
        both = "The ladder has stalled.\nThe queue of submissions has stalled.\n"
        wait_for(lambda: contest.http.get("/healthz").text == both)
        assert contest.http.get("/healthz").status_code == 503
        sql(contest.out, *(f"ALTER TABLE gone_{each} RENAME TO {each}" for each in tables))
        wait_for(lambda: contest.http.get("/healthz").status_code == 200)


@pytest.mark.sandbox
def test_a_nearly_full_disk_is_unhealthy_and_the_hosts_page_says_so(tmp_path):
    env = hurried(tmp_path, "from tournaments.contest import backups", "backups.LEAST_FREE = 2**60")
    with served(tmp_path, env=env, contest={"backup_every": "1s"}) as contest:
        wait_for(lambda: "The latest backup failed" in contest.http.get("/healthz").text)
        assert "The disk is nearly full" in contest.http.get("/healthz").text
        page = signed_in(contest, contest.host("host").stdout.split("#")[1].split()[0]).get("/host")
        assert "the disk has no room for another" in page.text


@pytest.mark.slow
def test_a_stuck_loop_writes_its_stacks_and_exits():
    script = """
import time, trio
from tournaments.contest import health
health.STUCK_SECONDS = 2

async def stuck_here():
    async with trio.open_nursery() as nursery:
        nursery.start_soon(health.feed_watchdog)
        await trio.sleep(3)
        print("alive", flush=True)
        time.sleep(50)

trio.run(stuck_here)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "alive\n") and "in stuck_here" in done.stderr


def test_a_pulse_allows_a_task_its_own_time_limit(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(health, "time", clock)
    quick, slow = health.Pulse(), health.Pulse(100)
    clock.monotonic = lambda: health.STALL_SECONDS + 50
    assert quick.has_stalled and not slow.has_stalled
    quick.beat()
    assert not quick.has_stalled


@pytest.mark.sandbox
def test_backups_are_rotated_and_one_restores_the_contest_with_nothing_else(tmp_path):
    (home := tmp_path / "home").mkdir()
    write_bot(home / "folder", source())
    (home / "helper.py").write_text("CHOICE = 0\n")
    (home / "loose.py").write_text(source("helper.CHOICE", "import helper"))
    (home / "zipped.zip").write_bytes(bot_zip())
    shutil.copy(ROOT / "examples" / "night_market.py", home)
    bots = {"a": {"path": "folder"}, "b": {"command": "python3 loose.py"}}
    bots |= {"c": {"path": "zipped.zip"}, "random": house("random")}
    settings = {"backup_every": "1s", "backups_kept": 2}
    env = os.environ | {"CROUPIER_CACHE": str(home / "cache")}
    with served(home, bots=bots, game="night_market.py", contest=settings, env=env) as contest:
        contest.submit(contest.invite("Ana"), bot_zip())
        wait_for(lambda: contest.games("Ana v1"))
        early = wait_for(lambda: set(backups.automatic_backups(contest.out)))
        wait_for(lambda: not early & set(backups.automatic_backups(contest.out)))
    *_, latest = kept = backups.automatic_backups(contest.out)
    assert len(kept) <= 3  # It may have been stopped before it deleted the oldest.
    refusal = croupier("serve", latest / "contest.toml", "--out", latest, "--port", 0, code=2)
    assert "Serve a copy" in refusal.stderr
    restored = shutil.copytree(latest, tmp_path / "restored", symlinks=True)
    shutil.rmtree(home)
    before = export(restored)

    def new_players():
        return {bot for game in export(restored)[len(before) :] for bot in game["bots"]}

    with start("serve", restored / "contest.toml", "--out", restored, "--port", 0) as server:
        try:
            assert " is at " in (said := server.stdout.readline()), said + server.stdout.read()
            wait_for(lambda: len(new_players()) == len(bots) + 1)
        finally:
            server.terminate()
    assert not any(game["faults"] for game in export(restored))
    assert (
        "lacks" not in croupier("contest", "backup", restored, "--out", tmp_path / "again").stdout
    )


def test_on_a_full_disk_the_oldest_backups_go_early_but_never_the_latest(tmp_path, monkeypatch):
    made = [tmp_path / "backups" / f"2027-01-0{day}T000000Z" for day in (1, 2, 3)]
    for folder in (*made, theirs := tmp_path / "backups" / "before-upgrade-2027-01-01"):
        folder.mkdir(parents=True)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    keeper = backups.Backups(tmp_path, ContestSettings("Club"))
    with pytest.raises(Failure, match="no room"):
        trio.run(keeper._make_one, tmp_path / "backups")
    assert sorted((tmp_path / "backups").iterdir()) == [made[-1], theirs]
    assert keeper.seconds_until_full() == 0


def test_a_store_is_copied_before_it_is_upgraded(tmp_path):
    out = shutil.copytree(sample := ROOT / "tests" / "formats" / "contest-1", tmp_path / "out")
    with changing(out):
        pass
    (kept,) = out.glob("backups/before-upgrade-*")
    query = "SELECT json FROM facts WHERE name = 'contest_format'"
    assert sql(kept, query) == [("1",)] != sql(out, query)
    assert export(kept) == export(sample)


@pytest.mark.parametrize(
    ("given", "seconds"), [("30m", 1800), (False, 0), ("False", 0), (True, None)]
)
def test_the_time_between_backups_is_a_time_or_false(tmp_path, given, seconds):
    file = write_tournament(tmp_path, HOUSE, contest={"backup_every": given})
    if seconds is None:
        with pytest.raises(InputError, match="a time with its unit"):
            read_contest(file)
    else:
        assert read_contest(file)[1].backup_every == seconds


@pytest.mark.sandbox
def test_an_upload_that_crashes_is_started_only_once(tmp_path):
    with served(tmp_path) as contest:
        crash = "print('began', flush=True) or 1 / 0"
        outcome = contest.submit(contest.invite("Ana"), bot_zip(crash))
    assert outcome["status"] == "failed" and outcome["output"].count("FAIL") == 1
    assert "FAIL  starts and answers" in outcome["output"]


@pytest.mark.parametrize(
    ("said", "there", "settings", "cure"),
    [
        ("bwrap: Unknown option --disable-userns", "", {}, "version 0.8"),
        ("bwrap: no", "/.dockerenv", {}, "seccomp=unconfined"),
        ("bwrap: no", "", {"apparmor_restrict_unprivileged_userns": b"1\n"}, "apparmor_parser"),
        ("bwrap: no", "", {"max_user_namespaces": b"0\n"}, "sysctl user.max_user_namespaces"),
        ("bwrap: no", "", {}, "docker run"),
    ],
)
def test_what_is_in_the_sandboxs_way_is_named_with_its_cure(
    monkeypatch, said, there, settings, cure
):
    monkeypatch.setattr(bubblewrap, "read", lambda path: settings.get(path.split("/")[-1], b""))
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "exists", lambda path: path == there)
        found = bubblewrap._cure(said)
    assert cure in found


@pytest.mark.sandbox
def test_behind_caddy_the_site_and_a_remote_bot_share_one_address(tmp_path):
    need("caddy", caddy := shutil.which("caddy"))
    port, bots_port, data = free_port(), free_port(), tmp_path / "caddy"
    options = ("--behind-proxy", "--bots-port", bots_port)
    with served(tmp_path, *options, start_time=5, contest={"games_per_minute": 6000}) as contest:
        alone = "admin off", "skip_install_trust", "auto_https disable_redirects"
        alone += "default_bind 127.0.0.1", f"https_port {port}", f"http_port {free_port()}"
        shipped = (ROOT / "deploy" / "Caddyfile").read_text()
        (file := tmp_path / "Caddyfile").write_text("{\n" + "\n".join(alone) + "\n}\n" + shipped)
        env = {"DOMAIN": "localhost", "CROUPIER_HOST": "127.0.0.1", "HOME": str(data)}
        env |= {"SITE_PORT": str(contest.port), "BOTS_PORT": str(bots_port)}
        with subprocess.Popen([caddy, "run", "--config", file], env=env) as proxy:
            try:
                wait_for(lambda: list(data.rglob("localhost.crt")))
                url, authority = f"https://localhost:{port}", next(data.rglob("root.crt"))
                trusting = ssl.create_default_context(cafile=authority)

                def is_up():
                    try:
                        return httpx.get(f"{url}/healthz", verify=trusting, trust_env=False)
                    except httpx.TransportError:
                        time.sleep(0.2)

                assert wait_for(is_up).text == "ok\n"
                words = "connect", write_bot(tmp_path / "bot", source()), "--to", url
                token = {"CROUPIER_TOKEN": contest.invite("Far")}
                with start(*words, "--ca", authority, env=os.environ | token) as remote:
                    try:
                        wait_for(lambda: contest.games("Far (remote)") >= 24, 60)
                    finally:
                        remote.terminate()
                wait_for(lambda: not contest.bots()["Far (remote)"]["playing"])
            finally:
                proxy.send_signal(signal.SIGKILL)
