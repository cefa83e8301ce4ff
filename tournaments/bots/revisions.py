"""A bot's folder as it was at a git revision. The working tree is never touched."""

import io
import os
import subprocess
import tempfile
import zipfile
from pathlib import Path

from tournaments.bots.archive import unpack
from tournaments.bots.source import MAX_BYTES, MAX_FILES
from tournaments.model.cache import cache_folder
from tournaments.model.errors import InputError
from tournaments.platform.writing import rename_unless_beaten


def split_revision(named: Path) -> tuple[Path, str]:
    """Return the path and the revision in `PATH@REVISION`. One that exists as it is has none."""
    given = str(named)
    if not os.path.exists(given):
        for at in (index for index, letter in enumerate(given) if letter == "@"):
            if given[at + 1 :] and os.path.exists(given[:at] or "."):
                return Path(given[:at]), given[at + 1 :]
    return named, ""


def at_revision(path: Path, revision: str) -> Path:
    """Return a copy of a folder as it was. For a file, that is in a copy of its folder."""
    if path.is_file():
        return at_revision(path.parent, revision) / path.name
    named = f"{path}@{revision}"
    wanted = "--end-of-options", f"{revision}:./"
    tree = _git(path, named, "rev-parse", "--verify", *wanted).decode().strip()
    if not (folder := cache_folder() / "revisions" / tree / path.resolve().name).is_dir():
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder.parent) as scratch:
            unpack(_zipped(path, named, tree), Path(scratch, "bot"))
            rename_unless_beaten(Path(scratch, "bot"), folder)
    return folder


def _zipped(path: Path, named: str, tree: str) -> bytes:
    """Read the files themselves, since `git archive` would run the repository's own filters."""
    listing = _git(path, named, "ls-tree", "-r", "-l", "-z", "--full-tree", tree).split(b"\0")[:-1]
    entries = [(about.split(), name) for about, name in (e.split(b"\t", 1) for e in listing)]
    files = [
        (mode, key, int(size), name) for (mode, kind, key, size), name in entries if kind == b"blob"
    ]
    if len(files) > MAX_FILES or sum(size for _, _, size, _ in files) > MAX_BYTES:
        raise InputError(f"{named} is over the limit of {MAX_FILES:,} files or {MAX_BYTES:,} bytes")
    keys = b"".join(key + b"\n" for _, key, _, _ in files)
    contents, out = io.BytesIO(_git(path, named, "cat-file", "--batch", given=keys)), io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for mode, _, size, name in files:
            member = zipfile.ZipInfo(name.decode(errors="replace"))
            member.external_attr = int(mode, 8) << 16
            contents.readline()
            archive.writestr(member, contents.read(size + 1)[:-1])
    return out.getvalue()


def _git(folder: Path, named: str, *words: str, given: bytes = b"") -> bytes:
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]
    try:
        done = subprocess.run([*command, *words], input=given, capture_output=True)
    except FileNotFoundError:
        raise InputError(f"{named} needs git, which is not installed") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")[:300]
        raise InputError(f"git cannot find {named}, so check that it is committed: {said}")
    return done.stdout
