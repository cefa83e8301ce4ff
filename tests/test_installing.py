import os
import subprocess
import sys

import pytest

from tests.support import ROOT, write_tournament

pytestmark = pytest.mark.clients


def run(*words, cwd):
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    environment["PIP_NO_COMPILE"] = "0"  # pip reads this as `--no-compile`, which saves a minute.
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_works_from_an_empty_environment_outside_the_checkout(tmp_path, source):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    python, croupier = tmp_path / "env/bin/python", tmp_path / "env/bin/croupier"
    if source == "wheel":
        run(python, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path)
        run(
            python,
            "-m",
            "pip",
            "install",
            *tmp_path.glob("*.whl"),
            ROOT / "examples/crazy_eights",
            cwd=tmp_path,
        )
    else:
        run(python, "-m", "pip", "install", f"git+{ROOT.as_uri()}", cwd=tmp_path)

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


def test_importing_the_client_does_not_load_the_runner(tmp_path):
    heavy = {"tournaments", "referee", "trio", "numpy"}
    code = f"import croupier_bot, sys; print({heavy} & set(sys.modules))"
    assert run(sys.executable, "-c", code, cwd=tmp_path) == "set()\n"
