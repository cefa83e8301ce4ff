"""No command destroys a file that is not its own, or leaves half of one."""

import resource
import shutil
import stat

import pytest

from tests.support import croupier, verified
from tests.tournaments.web.serving import served
from tournaments.model.errors import Failure
from tournaments.platform.writing import writing_file, writing_folder

pytestmark = pytest.mark.slow

WRITERS = [
    ("publish", "--out", "cup.jsonl"),
    ("publish", "--out", "cup.jsonl.gz"),
    ("marks", "--out", "roster.csv"),
    ("standings", "--plot", "logo.svg"),
    ("standings", "--plot", "photo.png"),
]


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))


@pytest.mark.parametrize(("command", "option", "name"), WRITERS)
def test_only_its_own_output_is_replaced_without_force(tmp_path, finished, command, option, name):
    (path := tmp_path / name).write_text("Name,ID\nAna,1\n")
    assert "--force" in croupier(command, finished, option, path, code=2).stderr
    assert path.read_text() == "Name,ID\nAna,1\n" and list(tmp_path.iterdir()) == [path]
    croupier(command, finished, option, path, "--force")
    assert b"Ana,1" not in path.read_bytes()
    croupier(command, finished, option, path)


def test_publish_spares_another_tournaments_store(tmp_path, finished):
    other = shutil.copytree(finished, tmp_path / "other")
    croupier("publish", finished, "--out", other / "tournament.db", code=2)
    croupier("publish", other, "--out", other / "tournament.db", "--force", code=2)
    assert verified(other).games == verified(finished).games


def test_marks_spares_its_own_sheet_once_a_teacher_has_added_to_it(tmp_path, finished):
    croupier("marks", finished, "--out", sheet := tmp_path / "marks.csv")
    sheet.write_text(sheet.read_text().replace("reason", "reason,grade"))
    croupier("marks", finished, "--out", sheet, code=2)


@pytest.mark.parametrize("existed", [False, True])
def test_a_full_disk_leaves_nothing_of_a_new_bot(tmp_path, existed):
    if existed:
        (tmp_path / "bot").mkdir()
    failed = croupier("new", "python", tmp_path / "bot", code=1, preexec_fn=small_disk)
    assert "could not be written" in failed.stderr and "draft" not in failed.stderr
    assert len(list(tmp_path.rglob("*"))) == existed
    croupier("new", "python", tmp_path / "bot")


def test_a_full_disk_leaves_the_earlier_published_file(tmp_path, finished):
    croupier("publish", finished, "--out", path := tmp_path / "cup.jsonl")
    before = path.read_bytes()
    croupier("publish", finished, "--out", path, code=1, preexec_fn=small_disk)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.sandbox
def test_a_backup_is_whole_or_absent_and_never_replaces_the_contest(tmp_path):
    with served(tmp_path):
        pass
    out, saved = tmp_path / "out", tmp_path / "saved"
    croupier("contest", "backup", out, "--out", saved, code=1, preexec_fn=small_disk)
    assert not saved.exists()
    croupier("contest", "backup", out, "--out", saved)
    croupier("contest", "backup", out, "--out", saved, code=2)
    croupier("contest", "backup", out, "--out", saved, "--force")
    croupier("contest", "backup", out, "--out", out, "--force", code=2)
    assert verified(saved).games == verified(out).games


def test_a_link_is_followed_and_a_files_mode_is_kept(tmp_path):
    (target := tmp_path / "target").write_text("old")
    target.chmod(0o640)
    (link := tmp_path / "link").symlink_to(target)
    with writing_file(link, force=True) as draft:
        draft.write_text("new")
    assert link.is_symlink() and target.read_text() == "new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_folder_keeps_the_files_that_the_draft_does_not_replace(tmp_path):
    for name in ("CNAME", "game-1.html", "index.html"):
        (tmp_path / name).write_text("old")
    with pytest.raises(Failure, match="--force"), writing_folder(tmp_path):
        pass
    with writing_folder(tmp_path, force=True, outdated=["game-*.html"]) as draft:
        (draft / "index.html").write_text("new")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {
        "CNAME": "old",
        "index.html": "new",
    }
