import os
import re
import subprocess
import sys

import pytest

from tests.support import croupier, export
from tournaments.cli import dispatch

RATING = "--json --csv --details --anchor --plot"
CASUAL = "--game --seats --preset --seed --out --move-time --sandbox --jobs -j"
RELEASED = {
    "new": "",
    "check": "--game --move-time --sandbox",
    "play": f"--against --rounds --wait {CASUAL}",
    "compare": f"--elo0 --elo1 --alpha --beta --max-games --others {CASUAL}",
    "ask": "--wait --json",
    "run": "--out --jobs -j --dry-run --max-games --referees --listen --cluster",
    "games": "",
    "standings": RATING,
    "rate": RATING,
    "replay": "--seat --all",
    "logs": "",
    "export": "",
    "publish": "--out",
    "verify": "--commitment",
    "report": "--out --replays",
    "serve": "--out --host --port --bots-port --tls-cert --tls-key --behind-proxy --jobs -j",
    "submit": "--to --ca",
    "connect": "--to --ca",
    "doctor": "",
    "prepare": "",
    **{f"contest {n}": "" for n in ("invite", "revoke", "disable", "enable", "entrants")},
    **{f"contest {n}": "" for n in ("close", "reopen")},
    "contest source": "--out",
    "contest backup": "--out",
    "contest final": "--out --rounds --balanced --with-house --jobs -j",
}


def test_every_released_command_and_flag_is_there(capsys):
    for command, flags in RELEASED.items():
        assert dispatch([*command.split(), "-h"]) == 0
        listed = re.findall(r"(?:^  |, )(-[-\w]+)", capsys.readouterr().out, re.MULTILINE)
        assert {"--help", *flags.split()} <= set(listed), command


def test_help_is_grouped_by_who_uses_it_and_loads_nothing_heavy():
    said = croupier("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    order = ("For bot authors:", "  compare", "For hosts:", "  serve", "Results:", "  verify")
    assert re.search(".*".join(order) + ".*croupier run tournament.toml", said.stdout, re.DOTALL)
    assert " typer\n" in said.stderr
    assert not re.search(r" (numpy|grpc|trio|rich|pydantic)\n", said.stderr)


def test_version_and_games():
    assert re.fullmatch(r"croupier \d+\.\d+\.\d+\n", croupier("--version").stdout)
    listed = croupier("games").stdout
    assert all(w in listed for w in ("ledge", "lockout = false | true", "southern", "planner"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Missing command"),
        ("contest", "Missing command"),
        ("standing", "Did you mean 'standings'?"),
        ("standings out --json --csv", "cannot go together"),
        ("replay out --all --seat 0", "cannot go together"),
        ("run cup.toml --out", "requires an argument"),
        ("run cup.toml --out --dry-run", "requires an argument"),
        ("run cup.toml -j0", "not in the range"),
        ("compare lowest random --elo0 -5 --elo1 -6", "elo0 (-5) must be less than elo1 (-6)"),
        ("new cobol x", "there is no language 'cobol'"),
        ("publish out --out x \x1b[2J", "\\x1b[2J"),
    ],
)
def test_a_command_that_cannot_be_used_says_why(capsys, words, message):
    assert dispatch(words.split()) == 2
    assert message in capsys.readouterr().err


def test_against_takes_several_bots_and_case_does_not_matter(tmp_path):
    words = ["--against", "lowest", "random", "--seats=3", "--game", "LEDGE", "shedder"]
    croupier("play", *words, "--rounds", 1, "--out", tmp_path)
    assert sorted(export(tmp_path)[0]["bots"]) == ["lowest", "random", "shedder"]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("croupier co", "compare connect contest"),
        ("croupier contest re", "rename remove revoke reopen"),
        ("croupier compare pl", "planner"),
        ("croupier play x --game le", "ledge"),
        ("croupier run x --dr", "--dry-run"),
    ],
)
def test_the_shell_completes(line, offered):
    asking = {"_CROUPIER_COMPLETE": "complete_bash", "COMP_WORDS": line}
    env = os.environ | asking | {"COMP_CWORD": str(line.count(" "))}
    done = subprocess.run([sys.executable, "-m", "tournaments"], env=env, capture_output=True)
    assert done.stdout.decode().split() == offered.split()
