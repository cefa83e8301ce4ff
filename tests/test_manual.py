"""The manual's generated pages are current, and its tutorials print what they show."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from itertools import zip_longest

import pytest

from scripts.write_reference import pages
from tests.support import ROOT, croupier, has_toolchain, need, need_sandbox

BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', re.S | re.M)
TIMING = re.compile(r"\d+\.\d+(?= s\b| +\d+$)", re.M)
CELL_END = "the cell has ended"


def test_the_reference_is_what_the_code_gives():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make reference`"


def differs(shown, printed):
    """Say whether the output is not as shown. `...` stands for any text, and timings may differ."""
    shown, printed = (" ".join(TIMING.sub("TIME", text).split()) for text in (shown, printed))
    pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
    return not re.fullmatch(pattern, printed)


def test_only_gaps_and_timings_may_differ_from_what_is_shown():
    assert not differs("a 0.12 0\n...\nin 1.5 s", "a  0.31  0\nb\nin 2.0 s")
    assert differs("wins 31%\n...", "wins 20%\nb") and differs("a", "a\nb")


def run_command(line, folder):
    program, *words = shlex.split(line)
    if program == "cp":
        source, target = folder / words[-2], folder / words[-1]
        shutil.copytree(source, target, dirs_exist_ok=True)
        return ""
    assert program == "croupier"
    done = croupier(*words, cwd=folder, code=None)
    return done.stdout + (done.stderr if done.returncode == 2 else "")


def run_cells(cells, folder):
    """Run a notebook's cells in one Python, and return what each printed."""
    script = f"for cell in {json.dumps(cells)}:\n exec(cell, globals())\n print({CELL_END!r})"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split(CELL_END)[:-1]


def follow(page, folder):
    """Do what a tutorial says, and yield each step with the output that is shown and the real one.

    A block with a title is a file to save. A `console` block has commands and their output. A
    `python` block is a notebook's cell, and a `text` block is the output of the cell before it.
    """
    shutil.copytree(ROOT / "examples", folder / "examples")
    cells, outputs = [], {}
    for kind, title, body in BLOCK.findall((ROOT / "docs" / page).read_text("utf-8")):
        if title:
            (folder / title).write_text(body, encoding="utf-8")
        elif kind == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
                yield line, shown, run_command(line, folder)
        elif kind == "python":
            cells.append(body)
        elif kind == "text" and cells:
            outputs[len(cells) - 1] = body
    for index, (cell, printed) in enumerate(zip_longest(cells, run_cells(cells, folder))):
        yield cell, outputs.get(index, ""), printed


@pytest.mark.parametrize(
    "page",
    [
        pytest.param("start/first-bot.md", marks=pytest.mark.slow),
        pytest.param("start/go-bot.md", marks=pytest.mark.clients),
        pytest.param("start/class.md", marks=pytest.mark.sandbox),
        pytest.param("guides/adding-a-game.md", marks=pytest.mark.slow),
        pytest.param("guides/exploiting.md"),
        pytest.param("start/notebook.md", marks=pytest.mark.slow),
    ],
)
def test_a_tutorial_prints_what_it_shows(page, tmp_path):
    if page == "start/class.md":
        need_sandbox()
    if page == "start/go-bot.md":
        need("Go", has_toolchain("go"))
    steps = list(follow(page, tmp_path))
    wrong = [f"$ {step}\n{printed}" for step, shown, printed in steps if differs(shown, printed)]
    assert len(steps) > 3 or (steps and page == "guides/exploiting.md")
    if wrong:
        pytest.fail("These steps print something else:\n" + "\n".join(wrong), pytrace=False)
