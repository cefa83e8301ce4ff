"""These fetch real packages, from the registries that this machine is set up for."""

import io
import subprocess
import tarfile

import numpy as np
import pytest

from tests.support import croupier, has_toolchain, need, need_sandbox, write_bot, zipped
from tests.tournaments.web.serving import MANIFEST, served, source
from tournaments.model.errors import InputError
from tournaments.processes.packages.lists import listed

NEEDS_ROMAN = (
    "import roman\nfrom croupier_bot import run\nrun(lambda turn: roman.fromRoman('I') - 1)\n"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("requirements.txt", "# Mine\r\nRoman>=4  # numerals\r\n\r\n".encode("utf-16")),
        ("pyproject.toml", b'[project]\nname = "mine"\ndependencies = ["roman"]\n'),
    ],
    ids=["requirements", "pyproject"],
)
def test_python_packages_are_fetched_or_else_named(tmp_path, name, content):
    need_sandbox()
    folder = write_bot(tmp_path / "bot", NEEDS_ROMAN, game="ledge")
    (folder / name).write_bytes(content)
    croupier("check", folder, "--seats", 2)
    refused = croupier("check", folder, "--sandbox", code=1).stdout
    assert "lacks: roman." in refused.lower() and "`packages` in [limits]" in refused
    croupier("check", folder, "--sandbox", "--packages", "--seats", 2)


def test_fetching_for_the_sandbox_runs_no_set_up_and_obeys_no_option(tmp_path, monkeypatch):
    need_sandbox()
    set_up = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    with tarfile.open(tmp_path / "sly-1.tar.gz", "w:gz") as archive:
        (member := tarfile.TarInfo("sly-1/setup.py")).size = len(set_up)
        archive.addfile(member, io.BytesIO(set_up))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    folder = write_bot(tmp_path / "bot", "import sly")
    for lines, words in (
        ("sly\n--no-binary :all:", "could not be fetched"),
        (f"sly @ file://{tmp_path}/sly-1.tar.gz\n-e .", "only a registry's"),
    ):
        (folder / "requirements.txt").write_text(lines)
        assert words in croupier("check", folder, "--sandbox", "--packages", code=1).stdout
    assert not (tmp_path / "ran").exists()


def test_a_numpy_bot_with_weights_plays_a_contest_on_its_own_numpy(tmp_path):
    np.save(weights := io.BytesIO(), np.arange(3))
    before = "import numpy\nassert numpy.__file__.startswith('/packages/')\nw = numpy.load('w.npy')"
    files = {"bot.toml": MANIFEST, "bot.py": source("w[0]", before), "w.npy": weights.getvalue()}
    with served(tmp_path, limits={"packages": ["NumPy"]}) as contest:
        token = contest.invite("Ana")
        outcome = contest.submit(token, zipped(files | {"requirements.txt": "numpy"}))
        assert outcome["status"] == "ready", outcome["output"]
        other = {"bot.toml": MANIFEST, "bot.py": NEEDS_ROMAN, "requirements.txt": "roman"}
        outcome = contest.submit(token, zipped(other))
        assert (
            "lacks: roman. They were not fetched, as the host allows only NumPy"
            in outcome["output"]
        )


JSON = (
    "<dependency><groupId>org.json</groupId><artifactId>json</artifactId>"
    "<version>20240303</version></dependency>"
)
ADDING = {
    "go": (
        "go get github.com/google/btree@v1.1.3",
        "main.go",
        "import (",
        'import (\n_ "github.com/google/btree"',
        "btree",
    ),
    "rust": (
        "cargo add roman && cargo fetch",
        "src/main.rs",
        "fn main() {",
        "fn main() { roman::to(1);",
        "roman",
    ),
    "typescript": (
        "npm install --package-lock-only is-odd",
        "src/bot.ts",
        "import ",
        'import "is-odd/index.js"; // @ts-ignore\nimport ',
        "is-odd",
    ),
    "java": (
        f"sed -i 's|<dependencies>|&{JSON}|' pom.xml",
        "src/main/java/Main.java",
        "import ",
        "import org.json.JSONObject;\nimport ",
        "org.json:json",
    ),
}


@pytest.mark.timeout(900)
@pytest.mark.parametrize("language", ADDING)
def test_a_compiled_bots_lock_file_is_honoured_or_else_named(tmp_path, language):
    need_sandbox()
    need(f"the toolchain for {language}", has_toolchain(language))
    (command, main, old, new, name), folder = ADDING[language], tmp_path / "bot"
    croupier("new", language, folder, "--game", "ledge")
    subprocess.run(command, shell=True, cwd=folder, check=True)
    (folder / main).write_text("// @ts-ignore\n" + (folder / main).read_text().replace(old, new, 1))
    refused = croupier("check", folder, "--sandbox", code=1).stdout
    assert name in refused.partition("the sandbox lacks: ")[2]
    croupier("check", folder, "--sandbox", "--packages", "--seats", 2)


def test_a_list_that_cannot_be_read_says_why(tmp_path):
    (tmp_path / "requirements.txt").write_text("pip install numpy")
    with pytest.raises(InputError, match="'pip install numpy' is no requirement"):
        listed(tmp_path, "python")
