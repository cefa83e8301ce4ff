"""Runs the real command on real files."""

import io
import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from tests.forking import run_forked
from tournaments import api
from tournaments.bots.sandbox import bubblewrap
from tournaments.bots.toolchains import missing_for
from tournaments.model.errors import Failure
from tournaments.records.publishing import open_evidence
from tournaments.records.verifying import verify
from tournaments.store.reader import open_store

ROOT = Path(__file__).parent.parent
BAD_BOTS = ROOT / "tests" / "bad_bots"
SEED = os.environ.get("TEST_SEED", "tests")
"""No test may need a lucky seed. Set this variable to try the tournaments with another."""
CROUPIER = [sys.executable, "-P", "-m", "tournaments"]


def croupier(*words, code=0, **options):
    words = list(map(str, words))
    if hasattr(os, "fork") and options.keys() <= {"cwd"}:
        done = run_forked(words, **options)
    else:
        done = subprocess.run([*CROUPIER, *words], capture_output=True, encoding="utf-8", **options)
    assert code in (None, done.returncode), done.stdout + done.stderr
    assert code == 0 or 'File "' + str(ROOT / "tournaments") not in done.stderr, done.stderr
    return done


def start(*words, **options):
    options = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
        "encoding": "utf-8",
    } | options
    return subprocess.Popen([*CROUPIER, *map(str, words)], **options)


def house(name, **more):
    return {"house": name, **more}


def house_process(name):
    """A house bot that runs as any other bot does, and not in the referee's process."""
    return {"command": [sys.executable, "-P", "-m", "tournaments.house", name]}


def bad(name, *arguments):
    return {"command": [sys.executable, str(BAD_BOTS / f"{name}.py"), *map(str, arguments)]}


def write_tournament(folder, bots=None, name="cup.toml", **keys):
    """Two trusted house bots at Thirteen, unless told otherwise. A dict becomes a section.

    A key that is None is left out, so `sandbox=None` gives the default.
    """
    bots = bots or {"lowest": house("lowest"), "random": house("random")}
    keys = {"game": "thirteen", "seats": 2, "rounds": 2, "seed": SEED} | keys
    keys.setdefault("sandbox", None if "field" in keys else False)
    sections = {key: value for key, value in keys.items() if isinstance(value, dict)}
    sections |= {
        f"bots.{json.dumps(bot, ensure_ascii=False)}": entry for bot, entry in bots.items()
    }

    def lines(table):
        return "".join(f"{k} = {value(v)}\n" for k, v in table.items() if v is not None)

    def value(given):
        if isinstance(given, dict):
            return "{" + ", ".join(lines(given).splitlines()) + "}"
        if isinstance(given, list):
            return f"[{', '.join(map(value, given))}]"
        return json.dumps(given, ensure_ascii=False)

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    top = {key: each for key, each in keys.items() if key not in sections}
    path.write_text(
        lines(top) + "".join(f"\n[{k}]\n{lines(v)}" for k, v in sections.items()), encoding="utf-8"
    )
    return path


def play(folder, bots=None, *options, **keys):
    """Run a tournament into `folder/out`, and return the finished command."""
    return croupier(
        "run", write_tournament(folder, bots, **keys), "--out", folder / "out", *options
    )


def export(out):
    """Every stored game, also those that `api.games` holds back from an unfinished run."""
    with open_store(out) as store:
        games = (record.to_json(store.setup.game) for record in store.records())
        return [vars(api.ExportedGame.of(game)) for game in games]


def standings(out):
    return {row.bot: row.to_json() for row in api.standings(out)}


def verified(place):
    with open_evidence(place) as evidence:
        return verify(evidence)


def faults_by_bot(games):
    found = {}
    for game in games:
        for fault in game["faults"]:
            found.setdefault(game["bots"][fault["seat"]], []).append(fault["kind"])
    return found


def write_bot(folder, source, command=("python3", "bot.py"), **keys):
    """A bot's folder, with `source` in the command's last word."""
    folder.mkdir(parents=True)
    (folder / command[-1]).write_text(source, encoding="utf-8")
    manifest = {"name": folder.name, "command": list(command), **keys}
    (folder / "bot.toml").write_text(
        "".join(f"{k} = {json.dumps(v)}\n" for k, v in manifest.items()), encoding="utf-8"
    )
    return folder


def wait_for(condition, seconds=120):
    """Looks grow rarer, so that they do not take the processor from what is awaited."""
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "gave up waiting"
        time.sleep(min(0.02 + waited / 25, 0.5))
    return result


def stored_games(out):
    with suppress(Failure), open_store(out) as store:
        return store.count()
    return 0


def marked(mark):
    """An environment whose descendants `survivors` can find, wherever they are re-parented."""
    return os.environ | {"TEST_MARK": str(mark)}


def survivors(mark):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TEST_MARK") == str(mark):
                found.append(process.cmdline())
    return found


def need(what, present):
    """Leave a test out, saying why. In CI nothing may be left out."""
    if not present:
        if os.environ.get("CI"):
            pytest.fail(f"CI needs {what}")
        pytest.skip(f"left out: {what} is not installed")


def has_toolchain(language):
    if missing_for(language):
        return False
    return language != "cpp" or not subprocess.run(["pkg-config", "--exists", "grpc++"]).returncode


def need_sandbox():
    need("a working bubblewrap", not bubblewrap.problem())


def with_plug_in(folder, source, package="mine", entry="mine = mine:Mine"):
    """An environment in which `source`, which defines `Mine`, is installed as the game `mine`."""
    about = folder / "plug-ins" / f"{package.replace('-', '_')}-1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n", encoding="utf-8"
    )
    (about / "entry_points.txt").write_text(f"[croupier.games]\n{entry}\n", encoding="utf-8")
    (about.parent / "mine.py").write_text(source, encoding="utf-8")
    return os.environ | {"PYTHONPATH": str(about.parent)}


def sql(out, *statements):
    """Behind Croupier's back. Gives the last statement's rows."""
    with closing(sqlite3.connect(out / "tournament.db", timeout=60)) as database, database:
        return [database.execute(statement).fetchall() for statement in statements][-1]


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
