import pytest

from tests.clients.building import without_optimising
from tests.support import (
    croupier,
    export,
    faults_by_bot,
    has_toolchain,
    house,
    need,
    need_sandbox,
    play,
)
from tournaments.bots.sandbox import dependencies
from tournaments.bots.toolchains import LANGUAGES
from tournaments.model.errors import Failure

pytestmark = pytest.mark.clients


@pytest.mark.timeout(900)
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_searching_starter_builds_offline_and_plays_in_the_sandbox(tmp_path, language):
    need_sandbox()
    need(f"the toolchain for {language}", has_toolchain(language))
    croupier("new", language, tmp_path / "bot", *["--search"] * (language != "stdio"))
    without_optimising(tmp_path / "bot")
    croupier("prepare", language)
    quick = {"params": {"samples": 2}, "move_time": 5}
    bots = {"mine": {"path": "bot"}, "random": house("random")}
    play(tmp_path, bots, sandbox=True, rounds=1, **quick)
    games = export(tmp_path / "out")
    assert len(games) == 8 and not faults_by_bot(games)
    # With partners, each process is frozen between its turns and cannot read /proc.
    bots = {"mine": {"path": "../bot"}, "random": house("random")}
    play(tmp_path / "pairs", bots, game="spades", seats=4, games=1, rounds=1, sandbox=True, **quick)
    assert not faults_by_bot(export(tmp_path / "pairs" / "out"))


def test_prepare_refuses_a_go_that_is_too_old_for_the_sandbox(tmp_path, monkeypatch):
    need("the toolchain for go", has_toolchain("go"))

    def from_the_future(_, folder):
        folder.mkdir()
        (folder / "go.mod").write_text("module bot\n\ngo 1.999.0\n")

    monkeypatch.setattr(dependencies, "write_starter", from_the_future)
    monkeypatch.setenv("CROUPIER_CACHE", str(tmp_path))
    with pytest.raises(Failure, match="install a newer one"):
        dependencies.prepare("go")
