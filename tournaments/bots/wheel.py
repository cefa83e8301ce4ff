"""Packs the Croupier that is running as a wheel, so that entrants can install the same version."""

import base64
import csv
import hashlib
import io
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import croupier
from tournaments.bots.archive import zip_of
from tournaments.bots.starters import clients_folder, package_folder

FILE_NAME = f"croupier-{croupier.__version__}-py3-none-any.whl"

_PACKAGES = ("croupier", "croupier_bot", "referee", "tournaments")
_LEFT_OUT = {"__pycache__", "build", "target", "node_modules"}
_ABOUT = f"croupier-{croupier.__version__}.dist-info"
_WHEEL = "Wheel-Version: 1.0\nGenerator: croupier\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> bytes:
    folders = {name: package_folder(name) for name in _PACKAGES}
    folders["tournaments/clients"] = clients_folder()
    files = {
        f"{name}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for name, folder in folders.items()
        for path in _files(folder)
    }
    installed = metadata.distribution("croupier")
    for name in ("METADATA", "entry_points.txt"):
        files[f"{_ABOUT}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{_ABOUT}/WHEEL"] = _WHEEL.encode()
    rows = [(name, f"sha256={_digest(data)}", len(data)) for name, data in files.items()]
    csv.writer(record := io.StringIO()).writerows([*rows, (f"{_ABOUT}/RECORD", "", "")])
    files[f"{_ABOUT}/RECORD"] = record.getvalue().encode()
    return zip_of((name, data, data.startswith(b"#!")) for name, data in files.items())


def _files(folder: Path) -> Iterator[Path]:
    """Yield the files that go into the wheel, without what a build has left in a checkout or hidden
    files such as `.env`.
    """
    for path in sorted(folder.iterdir()):
        if path.name not in _LEFT_OUT and not path.name.startswith("."):
            yield from _files(path) if path.is_dir() else [path]


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
