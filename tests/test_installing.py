import os
import subprocess
import sys
from itertools import product

import pytest

from tests.support import ROOT, write_tournament

pytestmark = pytest.mark.clients

UV = sys.executable, "-m", "uv"
PYTHONS = "3.11", "3.12", "3.13", "3.14", "3.15"
SYSTEMS = (
    *("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin"),
    *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "x86_64-unknown-linux-musl"),
)


def run(*words, cwd):
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    environment |= {"UV_TOOL_DIR": f"{cwd}/tools", "UV_TOOL_BIN_DIR": f"{cwd}/env/bin"}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_works_from_an_empty_environment_outside_the_checkout(tmp_path, source):
    if source == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        run(*UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
        packages = *tmp_path.glob("*.whl"), ROOT / "examples/crazy_eights"
        run(*UV, "pip", "install", "--python", "env", *packages, cwd=tmp_path)
    else:
        address = f"git+{ROOT.as_uri()}"
        run(*UV, "tool", "install", "--python", sys.executable, address, cwd=tmp_path)
    croupier = tmp_path / "env/bin/croupier"

    # A host's own folder called `tournaments` must not shadow the package.
    (tmp_path / "tournaments").mkdir()
    (tmp_path / "tournaments" / "__init__.py").touch()
    (tmp_path / "greedy.py").write_text((ROOT / "examples" / "greedy.py").read_text())
    bots = {"mine": {"command": "python3 -m greedy"}, "planner": {"house": "planner"}}
    said = run(croupier, "run", write_tournament(tmp_path, bots), "--out", "out", cwd=tmp_path)
    assert "planner" in said and "forfeited" not in said

    for language in ("python", "go", "rust", "java", "typescript", "cpp", "stdio"):
        run(croupier, "new", language, language, cwd=tmp_path)
        assert {"bot.toml", "README.md"} <= {path.name for path in (tmp_path / language).iterdir()}
    run(croupier, "new", "game", "mine", cwd=tmp_path)
    assert "is sound" in run(croupier, "check", "python", "--game", "thirteen", cwd=tmp_path)

    if source == "wheel":
        said = run(
            croupier,
            "run",
            ROOT / "examples/crazy_eights/crazy_eights.toml",
            "--out",
            "eights",
            cwd=tmp_path,
        )
        assert "lowest" in said and "forfeited" not in said
        assert "Verified 120 games" in run(croupier, "verify", "eights", cwd=tmp_path)
        assert "turn up" in run(croupier, "replay", "eights", cwd=tmp_path)
        run(croupier, "new", "python", "spader", "--game", "spades", cwd=tmp_path)
        assert "bid" in (tmp_path / "spader" / "bot.py").read_text()
        assert "pip install '.[openspiel]'" in run(croupier, "games", cwd=tmp_path)


def test_it_installs_with_wheels_alone(tmp_path, monkeypatch):
    """Unlike pip, uv reads each package's markers for the system that it resolves for."""
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    resolve = *UV, "pip", "compile", ROOT / "pyproject.toml", "--only-binary", ":all:"
    for system, python in product(SYSTEMS, PYTHONS):
        words = *resolve, "--python-platform", system, "--python-version", python
        try:  # Most are answered by what the first ones fetched.
            found = run(*words, "--offline", cwd=tmp_path)
        except AssertionError:
            found = run(*words, cwd=tmp_path)
        assert "grpcio==" in found, (system, python)


def test_importing_the_client_does_not_load_the_runner(tmp_path):
    heavy = {"tournaments", "referee", "trio", "numpy"}
    code = f"import croupier_bot, sys; print({heavy} & set(sys.modules))"
    assert run(sys.executable, "-c", code, cwd=tmp_path) == "set()\n"
