import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from tests.support import (
    BAD_BOTS,
    CROUPIER,
    croupier,
    export,
    faults_by_bot,
    house,
    need_sandbox,
    play,
    start,
    stored_games,
    wait_for,
    write_bot,
    write_tournament,
)
from tournaments.platform.linux import cgroups

pytestmark = pytest.mark.sandbox

HONEST = "from croupier_bot import run\nrun(lambda turn: 0)\n"


@pytest.fixture(autouse=True)
def sandbox():
    need_sandbox()


def enter(folder, script, *arguments):
    folder.mkdir(parents=True)
    shutil.copy(BAD_BOTS / f"{script}.py", folder)
    return {"command": ["python3", f"{script}.py", *arguments], "folder": str(folder)}


def own_environment(tmp_path):
    for name in ("home", "tmp"):
        (tmp_path / name).mkdir()
    return os.environ | {
        "HOME": str(tmp_path / "home"),
        "TMPDIR": str(tmp_path / "tmp"),
        "PLANTED": "1",
    }


@pytest.mark.parametrize("sandboxed", [True, False])
def test_every_probe_fails_in_the_sandbox_and_works_without_it(tmp_path, sandboxed):
    environment = own_environment(tmp_path)
    (tmp_path / "home" / "planted").write_text("private")
    write_bot(tmp_path / "rival", HONEST)
    rival = subprocess.Popen(["sleep", "120"], env={"RIVAL": str(tmp_path)})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probes = [
            *(
                f"read={tmp_path / name}"
                for name in ("out/tournament.db", "cup.toml", "rival/bot.py", "home/planted")
            ),
            f"write={tmp_path / 'outside'}",
            f"connect={listener.getsockname()[1]}",
            f"environment={tmp_path}",
            f"signal={rival.pid}",
            "inherit=PLANTED",
            "note=hello",
            "keyring=probe",
            "trace=itself",
            "stamp=its-own",
        ]
        bots = {name: enter(tmp_path / name, "escaping", *probes) for name in ("spy", "partner")}
        file = write_tournament(tmp_path, bots | {"rival": {"path": "rival"}}, sandbox=sandboxed)
        try:
            croupier("run", file, "--out", tmp_path / "out", env=environment)
        finally:
            rival.kill()
            rival.wait()
    lines = set(croupier("logs", tmp_path / "out", "spy").stdout.splitlines())
    games = export(tmp_path / "out")
    assert len(games) == 48 and not faults_by_bot(games)
    if sandboxed:
        assert lines == {f"held {probe}" for probe in probes} | {"powers bot 65534 0"}
    else:
        assert lines >= {f"ESCAPED {probe}" for probe in probes}


@pytest.mark.parametrize(("sandboxed", "referees"), [(True, 1), (True, 2), (False, 1)])
def test_two_rotations_of_a_deal_can_signal_only_without_the_sandbox(tmp_path, sandboxed, referees):
    bots = {"spy": enter(tmp_path / "spy", "escaping", "locks"), "honest": house("lowest")}
    play(tmp_path, bots, "--referees", referees, "--jobs", 2, sandbox=sandboxed, rounds=6, games=2)
    lines = set(croupier("logs", tmp_path / "out", "spy").stdout.splitlines())
    assert lines == {"held signal"} if sandboxed else "ESCAPED signal" in lines


def test_a_low_limit_on_processes_still_allows_a_sandbox():
    said = subprocess.check_output(["prlimit", "--nproc=3700", *CROUPIER, "doctor"], text=True)
    assert "files, network and processes are cut off" in said


@pytest.mark.parametrize("sandboxed", [True, False])
@pytest.mark.parametrize("limit", ["memory", "memfd", "processes", "scratch", "output"])
def test_going_over_a_limit_is_a_fault_of_that_kind(tmp_path, limit, sandboxed):
    limits = {"memory": "200 MB", "processes": 8, "scratch": "1 MB", "output": "1 MB"}
    bots = {
        "greedy": enter(tmp_path / "greedy", "escaping", "overdo", limit),
        "honest": house("lowest"),
    }
    file = write_tournament(
        tmp_path, bots, sandbox=sandboxed, limits=limits, rounds=1, games=1, move_time=30
    )
    croupier("run", file, "--out", tmp_path / "out", env=own_environment(tmp_path))
    kinds = ["memory" if limit == "memfd" else limit] * 2
    assert faults_by_bot(export(tmp_path / "out")) == ({"greedy": kinds} if sandboxed else {})


def burners(runner):
    found = []
    for process in psutil.Process(runner.pid).children(recursive=True):
        try:
            found += [process] if process.cmdline()[-1:] == ["burner"] else []
        except psutil.Error:
            continue
    return found


def test_a_bot_that_burns_cpu_out_of_turn_is_frozen_and_times_nobody_out(tmp_path):
    bots = {
        "burner": enter(tmp_path / "b", "escaping", "burn"),
        "honest": enter(tmp_path / "h", "playing", "thinks"),
    }
    file = write_tournament(tmp_path, bots, sandbox=True, move_time=0.3, rounds=4)
    with start("run", file, "--out", tmp_path / "out") as runner:
        wait_for(
            lambda: any(each.status() == psutil.STATUS_STOPPED for each in burners(runner)), 60
        )
    assert runner.returncode == 0 and not faults_by_bot(export(tmp_path / "out"))


def test_a_sandboxed_run_gives_the_same_games(tmp_path, finished):
    (tmp_path / "cup.toml").write_text(
        (finished.parent / "cup.toml").read_text().replace("sandbox = false", "sandbox = true")
    )
    croupier("run", tmp_path / "cup.toml", "--out", tmp_path / "out", "--referees", 2, "--jobs", 2)
    assert export(tmp_path / "out") == export(finished)


def test_killing_the_runner_leaves_no_sandbox(tmp_path):
    bots = {
        "parent": enter(tmp_path / "p", "lingering", "leaves-children"),
        "honest": house("searcher", samples=1),
    }
    with start(
        "run", write_tournament(tmp_path, bots, sandbox=True, rounds=200), "--out", tmp_path / "o"
    ) as runner:
        wait_for(lambda: stored_games(tmp_path / "o"))
        family = psutil.Process(runner.pid).children(recursive=True)
        runner.kill()

    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    assert len(family) > 8 and wait_for(lambda: not any(map(alive, family)), 30)


def test_a_bot_that_could_not_start_in_the_sandbox_is_refused_with_the_remedy(tmp_path):
    (program := tmp_path / "elsewhere").touch(0o755)
    write_bot(tmp_path / "bot", HONEST, (str(program), "bot.py"))
    file = write_tournament(tmp_path, {"a": {"path": "bot"}, "b": house("lowest")}, sandbox=True)
    assert "`sandbox = false`" in croupier("run", file, "--out", tmp_path / "out", code=2).stderr


def test_without_bubblewrap_it_refuses_and_never_falls_back(tmp_path):
    file, bare = write_tournament(tmp_path, sandbox=True), {"PATH": str(tmp_path)}
    assert (
        "apt install bubblewrap"
        in croupier("run", file, "--out", tmp_path / "o", code=2, env=bare).stderr
    )
    assert "apt install bubblewrap" in croupier("doctor", env=bare).stdout
    assert "files, network and processes are cut off" in croupier("doctor").stdout


def build(tmp_path, script, code=0, **limits):
    if not (tmp_path / "bot").exists():
        write_bot(
            tmp_path / "bot",
            "print(open('made').read(), flush=True)\n" + HONEST,
            build=["sh", "build.sh"],
        )
    (tmp_path / "bot" / "build.sh").write_text(script)
    shutil.rmtree(tmp_path / "out", ignore_errors=True)
    bots = {"mine": {"path": "bot"}, "honest": house("lowest")}
    file = write_tournament(tmp_path, bots, sandbox=True, limits=limits, rounds=1, games=1)
    done = croupier("run", file, "--out", tmp_path / "out", code=code)
    return done.stderr if code else croupier("logs", tmp_path / "out", "mine").stdout.split()[0]


def test_a_build_writes_only_to_its_own_copy_and_is_redone_only_for_new_source(tmp_path):
    script = f"echo x > {tmp_path}/outside; cat {tmp_path}/cup.toml > made || date +%N > made"
    first = build(tmp_path, script)
    assert first.isdigit() and first == build(tmp_path, script) != build(tmp_path, script + " ")
    assert not (tmp_path / "outside").exists() and not (tmp_path / "bot" / "made").exists()


def test_a_build_has_no_network_unless_the_host_allows_it(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; socket.create_connection({listener.getsockname()})"
        script = f'{sys.executable} -c "{code}" && echo reached > made'
        assert "ConnectionRefusedError" in build(tmp_path, script, code=2)
        assert build(tmp_path, script, build_network=True) == "reached"


def test_a_build_has_limits_on_time_and_size(tmp_path):
    assert "more than 1 s" in build(tmp_path, "sleep 60", code=2, build_time=1)
    assert "more than 1 MB" in build(
        tmp_path, "head -c 3000000 /dev/zero > made", code=2, build_size="1 MB"
    )


def test_a_delegated_cgroup_is_given_the_limits_and_asked_about_kills(tmp_path, monkeypatch):
    """A plain folder stands in for the kernel here, so this checks only our side."""
    monkeypatch.setattr(cgroups, "delegated", lambda: tmp_path)
    with cgroups.limited(5_000_000) as cgroup:
        assert (cgroup / "memory.max").read_text() == "5000000"
        assert not cgroups.was_killed_for_memory(cgroup)
        (cgroup / "memory.events").write_text("max 0\noom 0\noom_kill 3\n")
        assert cgroups.was_killed_for_memory(cgroup) and not cgroups.hit_memory_max(cgroup)
        (cgroup / "memory.events").write_text("max 12\noom 1\noom_kill 3\n")
        assert cgroups.hit_memory_max(cgroup)
        (cgroup / "pids.events").write_text("max 1\n")
        (cgroup / "pids.peak").write_text("30\n")
        assert not cgroups.hit_pids_max(cgroup)
        (cgroup / "pids.peak").write_text((cgroup / "pids.max").read_text())
        assert cgroups.hit_pids_max(cgroup)
