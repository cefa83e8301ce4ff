"""These fetch real packages, from the registries that this machine is set up for."""

import io
import json
import shutil
import subprocess
import sys
import tarfile

import numpy as np
import pytest
import trio

from tests.support import croupier, has_toolchain, need, need_sandbox, write_bot, zipped
from tests.tournaments.web.serving import MANIFEST, served, source
from tournaments.bots.packages import fetching
from tournaments.bots.packages.installing import supply
from tournaments.bots.packages.lists import CRATES, FILES, listed
from tournaments.bots.sandbox import dependencies
from tournaments.config.bots import read_folder
from tournaments.model.errors import InputError
from tournaments.model.setup import Limits

pytestmark = pytest.mark.clients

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
    croupier("check", folder, "--seats", 2, "--no-sandbox")
    refused = croupier("check", folder, "--seats", 2, code=1).stdout
    assert "lacks: roman." in refused.lower() and "`packages` in [limits]" in refused
    croupier("check", folder, "--sandbox", "--packages", "--seats", 2)


@pytest.mark.parametrize(
    "lines", ["protobuf==6.33.0\ncroupier", "protobuf==3.20.2\ngrpcio==1.49.1"]
)
def test_a_bot_may_bring_older_versions_of_what_the_client_uses(tmp_path, lines):
    need_sandbox()
    croupier("new", "python", folder := tmp_path / "bot", "--search")
    (folder / "requirements.txt").write_text(lines)
    proof = "import google.protobuf as own\nassert own.__version__ < '7'\n"
    (folder / "bot.py").write_text(
        f"{(folder / 'bot.py').read_text()}".replace("\nfrom ", f"\n{proof}from ", 1)
    )
    croupier("check", f"{folder}:samples=1", "--seats", 2, "--sandbox", "--packages")


def test_a_real_conflict_is_told_when_the_bot_is_built(tmp_path):
    (write_bot(tmp_path / "bot", "") / "requirements.txt").write_text("protobuf==3.19.6")
    said = croupier("check", tmp_path / "bot", code=1).stdout
    assert "protobuf==3.19.6" in said and "Croupier's client needs protobuf>=3.20.2." in said


def test_a_maven_classifier_is_kept(tmp_path):
    listing = pom("org.json", "1").replace("</version>", "</version><classifier>linux</classifier>")
    (tmp_path / "pom.xml").write_text(listing)
    fetching.java(listed(tmp_path, "java"), tmp_path)
    assert "<classifier>linux</classifier>" in (tmp_path / "pom.xml").read_text()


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


WITHOUT_THE_CLIENT = {
    "go": {
        "main.go": 'package main\nimport (\n"bufio"\n"os"\n)\n'
        "func main() { for in := bufio.NewScanner(os.Stdin); in.Scan(); "
        '{ os.Stdout.WriteString("0\\n") } }',
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "bot"\nedition = "2024"\n[workspace]\n',
        "src/main.rs": 'fn main() { for _ in std::io::stdin().lines() { println!("0"); } }',
    },
}
"""These languages take a minute to build gRPC, which the tests of the starters do already."""


@pytest.mark.timeout(900)
@pytest.mark.parametrize("language", ADDING)
def test_a_compiled_bots_lock_file_is_honoured_or_else_named(tmp_path, language):
    need_sandbox()
    need(f"the toolchain for {language}", has_toolchain(language))
    (command, main, old, new, name), folder = ADDING[language], tmp_path / "bot"
    croupier("new", language, folder, "--game", "ledge")
    if language in WITHOUT_THE_CLIENT:
        for each in ("croupier", "src/croupier"):
            shutil.rmtree(folder / each, ignore_errors=True)
        for file, content in WITHOUT_THE_CLIENT[language].items():
            (folder / file).write_text(content)
        (folder / "bot.toml").write_text((folder / "bot.toml").read_text() + 'protocol = "stdio"\n')
    subprocess.run(command, shell=True, cwd=folder, check=True)
    (folder / main).write_text("// @ts-ignore\n" + (folder / main).read_text().replace(old, new, 1))
    refused = croupier("check", folder, "--sandbox", code=1).stdout
    assert name in refused.partition("the sandbox lacks: ")[2]
    croupier("check", folder, "--sandbox", "--packages", "--seats", 2)


def test_a_list_that_cannot_be_read_says_why(tmp_path):
    (tmp_path / "requirements.txt").write_text("pip install numpy")
    with pytest.raises(InputError, match="'pip install numpy' is no requirement"):
        listed(tmp_path, "python")


def npm_lock(name, version):
    return json.dumps({"packages": {f"node_modules/{name}": {"version": version}}})


def pom(group, version):
    inner = f"<groupId>{group}</groupId><artifactId>a</artifactId><version>{version}</version>"
    return f"<project><dependencies><dependency>{inner}</dependency></dependencies></project>"


CRATE = '[[package]]\nname = "{}"\nversion = "{}"\nsource = "' + CRATES + '"'


@pytest.mark.parametrize(
    ("name", "content", "is_plain"),
    [
        ("package-lock.json", npm_lock("@types/node", "22.1.0-rc.1"), True),
        ("package-lock.json", npm_lock("a", "git+file:///repo"), False),
        ("package-lock.json", npm_lock("a", "user/repo"), False),
        ("package-lock.json", npm_lock("a", "1.0.0-a.tgz"), False),
        ("package-lock.json", npm_lock("github:user/repo", "1.0.0"), False),
        ("go.sum", "example.org/a/v2 v2.0.0-20240101-abc+incompatible/go.mod h1:x", True),
        ("go.sum", "example.org/a master h1:x", False),
        ("go.sum", "example.org:22/a v1.0.0 h1:x", False),
        ("Cargo.lock", CRATE.format("wasi", "0.11.0+wasi-snapshot-preview1"), True),
        ("Cargo.lock", CRATE.format("a/b", "1.0.0"), False),
        ("pom.xml", pom("org.json", "20240303"), True),
        ("pom.xml", pom("org/json", "1"), False),
        ("pom.xml", pom("org.json", "1/2"), False),
        ("requirements.txt", "NumPy[dev]>=2,!=2.1.*", True),
        ("requirements.txt", "a===/../b", False),
        ("requirements.txt", "a.tar.gz", False),
    ],
)
def test_only_what_fits_its_registrys_grammar_is_fetched(tmp_path, name, content, is_plain):
    (tmp_path / name).write_text(content)
    (package,) = listed(tmp_path, FILES[name][0])
    assert package.foreign != is_plain


def test_a_fetch_sees_nothing_of_the_hosts(tmp_path, monkeypatch):
    need_sandbox()
    (secret := tmp_path / "secret").write_text("x")
    monkeypatch.setenv("HOSTS_KEY", "x")
    look = (
        f"import os; assert not os.path.exists({str(secret)!r}) and 'HOSTS_KEY' not in os.environ"
    )
    commands = [[sys.executable, "-c", f"{look}; os.makedirs('target/looked')"]]
    monkeypatch.setattr(fetching, "python", lambda *_, trusted: commands)
    (write_bot(tmp_path / "bot", "") / "requirements.txt").write_text("only-for-this-test")
    bot = trio.run(supply, read_folder(tmp_path / "bot"), True, Limits(packages=True))
    assert (bot.packages / "looked").is_dir()


def wheel(name, *needs):
    about = ["Metadata-Version: 2.1", f"Name: {name}", "Version: 1"]
    info = {
        "METADATA": "\n".join([*about, *(f"Requires-Dist: {each}" for each in needs)]),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "RECORD": "",
    }
    return zipped({f"{name}.py": ""} | {f"{name}-1.dist-info/{k}": v for k, v in info.items()})


@pytest.mark.parametrize("options", [("--no-sandbox",), ("--sandbox", "--packages")])
def test_a_list_may_take_in_another_and_name_a_wheel_in_the_bots_folder(tmp_path, options):
    need_sandbox()
    folder = write_bot(tmp_path / "bot", f"import mine, other\n{NEEDS_ROMAN}", game="ledge")
    (folder / "wheels").mkdir()
    (folder / "wheels" / "mine-1-py3-none-any.whl").write_bytes(wheel("mine", "roman", "other"))
    (folder / "other-1-py3-none-any.whl").write_bytes(wheel("other"))
    (folder / "base.txt").write_text("wheels/mine-1-py3-none-any.whl\n-r requirements.txt")
    (folder / "requirements.txt").write_text("-r base.txt\nother-1-py3-none-any.whl")
    croupier("check", folder, "--seats", 2, *options)


def test_a_list_cannot_reach_outside_the_bots_folder(tmp_path):
    folder = write_bot(tmp_path / "bot", "")
    (tmp_path / "secret.txt").write_text("words of the host's")
    (folder / "requirements.txt").write_text("-r ../secret.txt")
    with pytest.raises(InputError, match="no file in the bot's own folder"):
        listed(folder, "python")
    (folder / "sly-1-py3-none-any.whl").write_bytes(wheel("sly", "run @ file:///run.tar.gz"))
    (folder / "requirements.txt").write_text("./sly-1-py3-none-any.whl")
    assert [package.foreign for package in listed(folder, "python")] == [False, True]


def test_a_locked_crate_is_fetched_although_it_has_been_yanked(tmp_path):
    need_sandbox()
    need("the toolchain for rust", has_toolchain("rust"))
    folder = write_bot(tmp_path / "bot", "", build=["true"])
    (folder / "lib.rs").touch()
    (folder / "Cargo.toml").write_text(
        '[package]\nname = "b"\n[lib]\npath = "lib.rs"\n[dependencies]\nbumpalo = "3"'
    )
    subprocess.run("cargo update bumpalo --precise 3.12.1", shell=True, cwd=folder, check=True)
    trio.run(supply, read_folder(folder), True, Limits(packages=True))
    assert list(dependencies.folder().glob("cargo/registry/cache/*/bumpalo-3.12.1.crate"))
