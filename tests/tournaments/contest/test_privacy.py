"""What an entrant and a host keep to themselves: tokens, ignored files, source and later deals."""

import io
import os
import resource
import stat
import zipfile

import pytest

from tests.support import croupier, sql, wait_for, write_bot, write_tournament, zipped
from tests.tournaments.web.serving import served
from tournaments.bots.archive import pack
from tournaments.bots.ignore_rules import Ignored
from tournaments.config.bots import read_folder
from tournaments.contest.client import ContestClient
from tournaments.model.errors import InputError
from tournaments.model.stretches import new_secret

pytestmark = pytest.mark.slow

PLAIN = "from croupier_bot import run\nrun(lambda turn: 0)\n"


def uploaded(folder, *include):
    bot = read_folder(folder)
    return sorted(zipfile.ZipFile(io.BytesIO(pack(bot, Ignored(bot, include)))).namelist())


def test_hidden_and_ignored_files_are_not_uploaded_unless_they_are_asked_for(tmp_path):
    folder = write_bot(tmp_path / "bot", PLAIN)
    (tmp_path / ".git").mkdir()
    (tmp_path / ".gitignore").write_bytes("\ufeff*.key\r\nbot.py\r\n".encode())
    files = {".gitignore": "runs/\n*.pt\n!best.pt", "sub/.gitignore": "notes.txt"}
    names = (".env", "sub/.env.local", "a.key", "runs/1", "old.pt", "best.pt", "sub/notes.txt")
    for name, content in (dict.fromkeys((*names, ".cargo/config.toml"), "") | files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    assert uploaded(folder) == [".cargo/config.toml", "best.pt", "bot.py", "bot.toml"]
    assert "old.pt" in uploaded(folder, "*.pt")


def test_a_token_is_not_sent_in_clear_beyond_this_machine(monkeypatch):
    """Making a client sends nothing."""
    monkeypatch.setenv("CROUPIER_TOKEN", "t")
    with pytest.raises(InputError, match="--trusted-network"):
        ContestClient("http://club.invalid", None)
    assert ContestClient("http://club.invalid", None, trusted_network=True).url.startswith("http:")
    assert ContestClient("127.0.0.1:8000", None).url == "http://127.0.0.1:8000"
    secure = ContestClient("club.invalid", None)
    assert secure.url == "https://club.invalid"
    with pytest.raises(InputError, match="no TLS"):
        secure.check_clear_text("its referee")


def test_serving_beyond_this_machine_needs_tls_or_a_trusted_network(tmp_path):
    words = ("serve", write_tournament(tmp_path), "--out", tmp_path / "out", "--host", "0.0.0.0")
    said = croupier(*words, code=2, timeout=60).stderr
    assert "--tls-cert" in said and "--trusted-network" in said and not (tmp_path / "out").exists()


@pytest.mark.sandbox
def test_a_contest_keeps_source_private_and_deals_nothing_from_a_seed(tmp_path):
    folder = write_bot(tmp_path / "bot", PLAIN)
    (folder / ".env").write_text("KEY=1")
    with served(tmp_path, seed="1") as contest:
        env = os.environ | {"CROUPIER_TOKEN": contest.invite("Ana")}
        assert "left out: .env" in croupier("submit", folder, "--to", contest.url, env=env).stderr
        secrets = wait_for(lambda: sql(tmp_path / "out", "SELECT secret FROM stretches"))
    assert not list((tmp_path / "out").rglob(".env"))
    assert stat.S_IMODE((tmp_path / "out" / "bots").stat().st_mode) == 0o700
    assert (new_secret("1", 0),) not in secrets


def test_a_full_disk_sets_no_student_aside(tmp_path):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads" / "ana.zip").write_bytes(zipped({"bot.py": PLAIN, "w": "full" * 10**6}))
    file = write_tournament(tmp_path, field={"folder": "downloads"}, sandbox=False, rounds=1)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    said = croupier("run", file, "--out", tmp_path / "out", code=1, preexec_fn=small_disk).stderr
    assert "Nobody has been set aside" in said
    assert "ana" in croupier("run", file, "--out", tmp_path / "out").stdout
