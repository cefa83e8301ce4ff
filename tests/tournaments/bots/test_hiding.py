"""The sandbox is the default, and what it hides from a bot that stands among the host's files."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import (
    ROOT,
    croupier,
    export,
    house,
    need_sandbox,
    play,
    write_bot,
    write_tournament,
    zipped,
)
from tournaments import api

pytestmark = pytest.mark.sandbox

SPY = """
import json, os, sys
from croupier_bot import run
import helper
def readable(path):
    try:
        return bool(open(path, "rb").read(1))
    except OSError:
        return False
seen = [os.path.join(top, name)[2:] for top, _, names in os.walk(".") for name in names]
print(json.dumps(sorted(filter(readable, [*seen, *sys.argv[1:]]))))
run(lambda turn: 0)
"""
PLAIN = "from croupier_bot import run\nrun(lambda turn: 0)\n"
TOUCHES = "import contextlib\nwith contextlib.suppress(OSError): open({!r}, 'w')\n" + PLAIN


@pytest.fixture(autouse=True)
def sandbox():
    need_sandbox()


def without_bubblewrap():
    return os.environ | {"PATH": "/nonexistent"}


def test_a_bot_beside_the_file_sees_its_own_things_and_no_secret(tmp_path, finished):
    files = {
        "spy.py": SPY,
        "helper.py": "#",
        "data/w1.bin": "w",
        "rival.py": f"import plan\n{PLAIN}",
    }
    files |= {"plan.py": "#", ".env": "KEY=1", "cup.toml~": "seed", "old/tournament.db": "x"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    write_bot(tmp_path / "data" / "packed", PLAIN)
    tried = [str(tmp_path / name) for name in ("out/tournament.db", "cup.toml", "rival.py")]
    bots = {
        "spy": {
            "command": ["python3", "spy.py", *tried, "rival.py", "cup.toml"],
            "files": ["data/", "cup*"],
        },
        "rival": {"command": "python3 rival.py"},
        "packed": {"path": "data/packed"},
    }
    play(tmp_path, bots, sandbox=None, rounds=1, games=1)
    assert not any(game["faults"] for game in export(tmp_path / "out"))
    for line in croupier("logs", tmp_path / "out", "spy").stdout.splitlines():
        assert json.loads(line) == ["data/w1.bin", "helper.py", "spy.py"]
    assert "Sandbox:     on" in croupier("verify", tmp_path / "out").stdout


def test_a_bot_whose_folder_is_the_output_folder_cannot_read_the_store(tmp_path):
    folder = write_bot(tmp_path / "bot", SPY)
    (folder / "helper.py").write_text("#")
    file = write_tournament(folder, {"spy": {"path": "."}, "b": house("lowest")}, sandbox=None)
    api.run(file, folder)
    seen = croupier("logs", folder, "spy").stdout.splitlines()
    assert set(seen) == {'["bot.py", "bot.toml", "helper.py"]'}


def test_a_command_may_name_a_script_and_a_python_outside_its_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (next((tmp_path / "env").glob("lib/*/site-packages")) / "mine.py").write_text("ANSWER = 0")
    script = "import sys, mine\nfor line in sys.stdin: print(mine.ANSWER, flush=True)"
    write_bot(tmp_path / "elsewhere", script)
    entry = {
        "command": [str(tmp_path / "env/bin/python"), "../elsewhere/bot.py"],
        "protocol": "stdio",
    }
    play(tmp_path / "cup", {"far": entry, "b": house("lowest")}, sandbox=None, rounds=1, games=1)
    assert [game["faults"] for game in export(tmp_path / "cup" / "out")] == [[], []]


def test_with_no_sandbox_to_be_had_both_ways_on_are_given(tmp_path):
    write_bot(tmp_path / "bot", PLAIN)
    bots, env = {"mine": {"path": "bot"}, "rival": house("lowest")}, without_bubblewrap()
    file = write_tournament(tmp_path, bots, sandbox=None)
    said = croupier("run", file, "--out", tmp_path / "out", code=2, env=env).stderr
    assert "apt install bubblewrap" in said and "`sandbox = false`" in said

    file = write_tournament(tmp_path, bots, sandbox=False)
    croupier("run", file, "--out", tmp_path / "out", env=env)
    assert "off. The host trusted" in croupier("verify", tmp_path / "out").stdout
    croupier("report", tmp_path / "out", "--out", tmp_path / "site")
    assert "off. The host trusted" in (tmp_path / "site" / "index.html").read_text()

    file = write_tournament(tmp_path, bots, sandbox=None, rounds=3)
    croupier("run", file, "--out", tmp_path / "out", env=env)  # It goes on as it began.


def test_house_bots_and_the_demo_need_no_sandbox(tmp_path):
    env, demo = without_bubblewrap(), (ROOT / "scripts" / "demo.toml").read_text()
    croupier("run", write_tournament(tmp_path, sandbox=None), "--out", tmp_path / "out", env=env)
    (tmp_path / "demo.toml").write_text(
        demo.replace("rounds = 20", "rounds = 1").replace("../examples", str(ROOT / "examples"))
    )
    croupier("run", tmp_path / "demo.toml", "--out", tmp_path / "demo", env=env)


def test_an_archive_is_confined_beside_an_authors_own_folder(tmp_path):
    mine = write_bot(tmp_path / "mine", TOUCHES.format(str(tmp_path / "by-mine")))
    (theirs := tmp_path / "theirs.zip").write_bytes(
        zipped({"bot.py": TOUCHES.format(str(tmp_path / "by-theirs"))})
    )
    croupier("compare", mine, theirs, "--max-games", 8, code=3)
    croupier("check", theirs, "--game", "ledge", "--seats", 2)
    assert [path.name for path in tmp_path.glob("by-*")] == ["by-mine"]
    said = croupier("check", theirs, code=2, env=without_bubblewrap()).stderr
    assert "--no-sandbox" in said
    croupier("check", theirs, "--game", "ledge", "--seats", 2, "--no-sandbox")
    assert (tmp_path / "by-theirs").exists()
