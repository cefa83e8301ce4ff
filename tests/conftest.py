import compileall
import os

import pytest

pytest.register_assert_rewrite("tests.support")


def pytest_configure(config):
    """Run as on a user's machine: output is buffered, and no start compiles the source again."""
    for name in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    # Tests run side by side, and NumPy's threads spin while they wait for a core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # The tests' bots are built far more often than they are run for long.
    os.environ["CXXFLAGS"] = "-O0"
    os.environ["MAVEN_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    os.environ["CROUPIER_KERNELS"] = str(config.rootpath / "out" / "kernels")
    for package in ("proto", "clients/python/croupier_bot", "referee", "tournaments"):
        compileall.compile_dir(config.rootpath / package, quiet=2)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["CROUPIER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The folder of a small tournament that has been played. Copy it before changing it."""
    from tests.support import house, play

    folder = tmp_path_factory.mktemp("finished")
    play(folder, {name: house(name) for name in ("planner", "lowest", "random")}, rounds=4)
    return folder / "out"
