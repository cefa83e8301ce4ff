"""One rating is of one program: a snapshot of its files, which each process gets a view of."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.in_process import setup_of
from tests.support import (
    croupier,
    export,
    faults_by_bot,
    house,
    need_sandbox,
    sql,
    write_bot,
    write_tournament,
)
from tournaments import api
from tournaments.bots.preparing import take_snapshots
from tournaments.bots.sandbox import bubblewrap
from tournaments.config.bots import read_argument
from tournaments.config.contest import read_contest
from tournaments.config.tournament import read_tournament
from tournaments.contest.folder import open_to_serve
from tournaments.execution.earlier_releases import earlier_hashes
from tournaments.model.errors import InputError

MAIN = """
from croupier_bot import run
from tactics import style
run(lambda turn: style.choose(turn))
"""
STYLE = "level = 1\nopen(f'weights{level}.txt')\ndef choose(turn): return 0\n"
FIRST = "from croupier_bot import run\nrun(lambda turn: 0)"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


@pytest.fixture
def loose(tmp_path):
    write(
        tmp_path, {"mine.py": MAIN, "tactics/style.py": STYLE, "weights1.txt": "", "other.py": ""}
    )


def tournament(folder, rounds=1, sandbox=False, **entry):
    bots = {"mine": {"command": "python3 mine.py"} | entry, "rival": house("lowest")}
    return write_tournament(folder, bots, rounds=rounds, games=1, sandbox=sandbox)


def snapshot(file):
    given = read_tournament(file)
    return take_snapshots(given.bots, given.setup, given.private)[0]


def names_in(bot):
    return sorted(
        p.relative_to(bot.folder).as_posix() for p in bot.folder.rglob("*") if p.is_file()
    )


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (
            "python3 -m pack",
            {"pack/__main__.py": "from . import a", "pack/a.py": "import b.c", "b/c.py": ""},
        ),
        ("python3 in/a.py --table=t.bin", {"in/a.py": "import b", "in/b.py": "", "t.bin": ""}),
        (
            "sh go.sh",
            {"go.sh": 'exec python3 "$(dirname "$0")/a.py"', "a.py": "import b", "b.py": ""},
        ),
        ("sh -c 'node a.js'", {"a.js": "require('./lib')", "lib/index.js": "", "package.json": ""}),
        ("env java -cp out:x.jar Main", {"out/Main.class": "", "x.jar": ""}),
    ],
)
def test_a_commands_snapshot_has_what_it_names_and_imports(tmp_path, command, files):
    write(tmp_path, files | {"notes.txt": "", "other.py": ""})
    assert names_in(snapshot(tournament(tmp_path, command=command))) == sorted(files)


def test_a_file_that_has_not_changed_is_not_copied_again(tmp_path, loose):
    first = snapshot(file := tournament(tmp_path, files=["weights*"]))
    (tmp_path / "mine.py").write_text(FIRST)
    second = snapshot(file)
    assert first.source != second.source
    assert (first.folder / "weights1.txt").samefile(second.folder / "weights1.txt")
    (second.folder / "mine.py").write_text("spoilt")
    assert (snapshot(file).folder / "mine.py").read_text() == FIRST


def test_only_a_trusted_bots_link_brings_in_a_file_from_outside(tmp_path):
    write(tmp_path, {"secret.txt": "x"})
    (write_bot(tmp_path / "bot", FIRST) / "data").symlink_to("../secret.txt")
    for sandbox in (True, False):
        bot = read_argument(str(tmp_path / "bot"), sandbox, in_place=False)
        (taken,) = take_snapshots([bot], setup_of("thirteen", ()))
        assert (taken.folder / "data").exists() != sandbox


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.sandbox)])
def test_a_file_that_is_left_behind_is_named_and_then_counts(tmp_path, loose, sandbox):
    if sandbox:
        need_sandbox()
    out = tmp_path / "out"
    said = croupier("run", tournament(tmp_path, 1, sandbox), "--out", out, code=2).stderr
    assert 'Add files = ["weights1.txt"]' in said and not export(out)
    assert not api.run(tournament(tmp_path, 1, sandbox, files=["weights*"]), out)[0].faults
    write(tmp_path, {"weights1.txt": "better"})
    file = tournament(tmp_path, 2, sandbox, files=["weights*"])
    assert "the files of mine have changed" in croupier("run", file, "--out", out, code=2).stderr
    write(tmp_path, {"weights1.txt": "", "other.py": "# Not its own."})
    assert api.run(file, out)[0].games == 4


@pytest.mark.slow
@pytest.mark.parametrize("release", [0, 1])
def test_a_tournament_that_began_before_snapshots_goes_on(tmp_path, loose, release):
    write(tmp_path, {"tactics/style.py": STYLE.replace("f'weights{level}", "'weights1")})
    api.run(file := tournament(tmp_path, files=["weights1.txt"]), out := tmp_path / "out")
    source, _ = [*earlier_hashes(read_tournament(file).bots[0], ())][release]
    sql(out, f"UPDATE bots SET source = '{source}' WHERE name = 'mine'")
    rows = api.run(tournament(tmp_path, 2), out)
    assert [(row.games, row.faults) for row in rows] == [(4, 0)] * 2


@pytest.mark.slow
def test_the_hosts_files_and_a_builds_output_are_no_part_of_a_bot(tmp_path):
    folder = write_bot(tmp_path / "bot", FIRST, build=["sh", "-c", "echo $$ > made"])
    bots = {"mine": {"path": "."}, "rival": house("lowest")}
    for rounds in (1, 2):
        api.run(write_tournament(folder, bots, rounds=rounds, games=1), folder / "out")
        croupier("marks", folder / "out")


WRITER = """
import os, sqlite3
from croupier_bot import run
assert not os.path.exists("notes.db") and open("log.txt").read() == "old"
assert os.path.getsize("weights.bin") == 20_000_000
sqlite3.connect("notes.db").execute("CREATE TABLE seen (card)").connection.commit()
print("new", file=open("log.txt", "a"), flush=True)
run(lambda turn: 0)
"""


@pytest.mark.sandbox
@pytest.mark.parametrize("way", ["overlay", "copy", "no sandbox"])
def test_a_process_can_write_beside_itself_and_nothing_lasts_or_changes(tmp_path, monkeypatch, way):
    need_sandbox()
    if way == "copy":
        monkeypatch.setattr(bubblewrap, "can_overlay", lambda _: False)
    write(folder := write_bot(tmp_path / "bot", WRITER), {"log.txt": "old"})
    (folder / "weights.bin").write_bytes(bytes(20_000_000))
    hoarder = f"open('big', 'wb').write(bytes(3_000_000))\n{FIRST}"
    write_bot(tmp_path / "hoarder", hoarder)
    bots = {"mine": {"path": "bot"}, "hoarder": {"path": "hoarder"}}
    keys = {"sandbox": way != "no sandbox", "limits": {"scratch": "1 MB"}}
    file = write_tournament(tmp_path, bots, game="spades", seats=4, games=1, **keys)

    def edit_once_it_plays(progress):
        if progress.note.startswith("Commitment"):
            (folder / "bot.py").write_text("raise SystemExit")

    api.run(file, tmp_path / "out", jobs=1, progress=edit_once_it_plays)
    faults = {bot: set(kinds) for bot, kinds in faults_by_bot(export(tmp_path / "out")).items()}
    assert faults == ({} if way == "no sandbox" else {"hoarder": {"scratch"}})
    assert (folder / "log.txt").read_text() == "old" and not (folder / "notes.db").exists()
    assert not [*Path(os.environ["CROUPIER_CACHE"]).glob("views/*")]


def test_a_contests_own_bot_cannot_change_under_its_rating(tmp_path, loose):
    def serve():
        given, settings = read_contest(tournament(tmp_path))
        bots = take_snapshots(given.bots, given.setup)
        with open_to_serve(
            type(given)(given.setup, bots, private=given.private), settings, tmp_path
        ):
            pass

    serve()
    serve()
    write(tmp_path, {"mine.py": FIRST})
    with pytest.raises(InputError, match="the files of mine have changed"):
        serve()


def git(folder, *words):
    named = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    command = ["git", *named, "-c", "protocol.file.allow=always", "-C", folder, *words]
    subprocess.run(command, check=True, capture_output=True)


def committed(folder, files):
    write(folder, files)
    for words in (["init"], ["add", "."], ["commit", "-m", "Files"]):
        git(folder, *words)
    return folder


def test_a_revision_has_its_submodules_and_its_large_files(tmp_path):
    key, library = "ab" * 32, committed(tmp_path / "library", {"deep/lib.py": "old"})
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{key}\nsize 4\n"
    bot = committed(write_bot(tmp_path / "bot", FIRST), {"w.bin": pointer})
    git(bot, "submodule", "add", library, "lib")
    git(bot, "commit", "-m", "A library")
    committed(bot / "lib", {"deep/lib.py": "new"})
    with pytest.raises(InputError, match="git lfs fetch"):
        read_argument(f"{bot}@HEAD")
    write(bot, {f".git/lfs/objects/ab/ab/{key}": "real"})
    folder = read_argument(f"{bot}@HEAD").folder
    assert [(folder / name).read_text() for name in ("lib/deep/lib.py", "w.bin")] == ["old", "real"]


def test_a_revision_is_fetched_into_a_blobless_clone_unless_its_settings_run_commands(tmp_path):
    committed(origin := write_bot(tmp_path / "origin", f"{FIRST} # {tmp_path}"), {})
    committed(origin, {"bot.py": FIRST})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), clone := tmp_path / "clone")
    git(clone, "config", "remote.origin.uploadpack", f"touch {tmp_path}/ran; git-upload-pack")
    with pytest.raises(InputError, match="fetched"):
        read_argument(f"{clone}@HEAD~1")
    assert not (tmp_path / "ran").exists()
    (config := clone / ".git" / "config").write_text(
        config.read_text().replace("uploadpack =", "#")
    )
    bot = read_argument(f"{clone}@origin\\HEAD~1")
    assert str(tmp_path) in (bot.folder / "bot.py").read_text()
