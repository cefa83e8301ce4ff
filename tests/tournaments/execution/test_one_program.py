"""One rating is of one program."""

import pytest

from tests.support import croupier, house, sql, write_bot, write_tournament
from tournaments import api
from tournaments.bots.change_guard import ChangeGuard
from tournaments.bots.source import hash_of_files
from tournaments.config.bots import read_argument
from tournaments.execution.earlier_releases import _first_hash
from tournaments.model.errors import InputError

pytestmark = pytest.mark.slow

MAIN = """
from croupier_bot import run
from tactics import style
run(lambda turn: style.choose(turn))
"""
STYLE = "WEIGHTS = 'weights.json'\ndef choose(turn): return 0\n"


@pytest.fixture
def loose(tmp_path):
    (tmp_path / "tactics").mkdir()
    files = {"mine.py": MAIN, "tactics/style.py": STYLE, "weights.json": "[]", "notes.txt": ""}
    for name, content in (files | {"other.py": ""}).items():
        (tmp_path / name).write_text(content)
    return read_argument(str(tmp_path / "mine.py"))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("mine.py", True),
        ("tactics/style.py", True),
        ("weights.json", True),
        ("notes.txt", False),
        ("other.py", False),
    ],
)
def test_a_loose_bots_hash_covers_what_it_imports_and_names(loose, name, counts):
    before = hash_of_files(loose)
    (path := loose.folder / name).write_text(path.read_text() + "\n")
    assert (hash_of_files(loose) != before) == counts


def tournament(folder, rounds):
    bots = {"mine": {"command": "python3 mine.py"}, "rival": house("lowest")}
    return write_tournament(folder, bots, rounds=rounds, games=1)


def test_a_changed_bot_is_refused_until_it_is_put_back(tmp_path, loose):
    api.run(tournament(tmp_path, 1), out := tmp_path / "out")
    (helper := tmp_path / "tactics" / "style.py").write_text(STYLE.replace("0", "-1"))
    said = croupier("run", tournament(tmp_path, 2), "--out", out, code=2).stderr
    assert "the files of mine have changed" in said and "--new-versions" in said
    helper.write_text(STYLE)
    assert api.run(tournament(tmp_path, 2), out)[0].games == 4


def test_a_tournament_that_began_before_helpers_counted_resumes(tmp_path, loose):
    api.run(tournament(tmp_path, 1), out := tmp_path / "out")
    older = f"UPDATE bots SET source = '{_first_hash(loose)}' WHERE name = 'mine'"
    sql(out, older, "DELETE FROM facts WHERE name = 'private'")
    assert api.run(tournament(tmp_path, 2), out)[0].games == 4


def test_the_hosts_files_in_a_bots_folder_are_not_part_of_it(tmp_path):
    folder = write_bot(tmp_path / "bot", "from croupier_bot import run\nrun(lambda turn: 0)")
    bots = {"mine": {"path": "."}, "rival": house("lowest")}
    for rounds in (1, 2):
        api.run(write_tournament(folder, bots, rounds=rounds, games=1), folder / "out")
        croupier("marks", folder / "out")


def test_an_edit_in_mid_run_is_noticed_before_another_process_starts(loose):
    seal, helper = ChangeGuard(loose, confined=False), loose.folder / "tactics" / "style.py"
    helper.write_text(STYLE)
    (loose.folder / "weights.json").write_text("[1]")  # A trusted bot may write its own data.
    seal.check()
    helper.write_text(STYLE + "# Better.")
    with pytest.raises(InputError, match=r"style\.py changed while mine was playing"):
        seal.check()
