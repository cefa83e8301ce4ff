"""A bot's folder as it was at a git revision. The working tree is never touched."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from referee.cache import cache_folder
from tournaments.bots.archive import unpack, zip_of
from tournaments.bots.source import MAX_BYTES
from tournaments.model.errors import InputError
from tournaments.platform.writing import rename_unless_beaten

_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\r?\noid sha256:([0-9a-f]{64})\r?\n")
_PLAIN_SETTING = re.compile(
    r"(branch|user|extensions|lfs|pull|push|gc|index)\..*|submodule\..*(url|active)"
    r"|remote\..*\.(url|pushurl|fetch|tagopt|promisor|partialclonefilter)"
    r"|core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode"
    r"|symlinks|autocrlf|worktree|sparsecheckout\w*)"
)


def split_revision(named: Path) -> tuple[Path, str]:
    """Return the path and the revision in `PATH@REVISION`. One that exists as it is has none."""
    given = str(named)
    if not os.path.exists(given):
        for at in (index for index, letter in enumerate(given) if letter == "@"):
            if given[at + 1 :] and os.path.exists(given[:at] or "."):
                return Path(given[:at]), given[at + 1 :].replace("\\", "/")  # As on Windows.
    return named, ""


def at_revision(path: Path, revision: str) -> Path:
    """Return a copy of a folder as it was. For a file, that is in a copy of its folder."""
    if path.is_file():
        return at_revision(path.parent, revision) / path.name
    named = f"{path}@{revision}"
    wanted = "--end-of-options", f"{revision}:./"
    tree = _git(path, named, "rev-parse", "--verify", *wanted).decode().strip()
    if not (folder := cache_folder("trees", tree) / path.resolve().name).is_dir():
        with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder.parent) as scratch:
            unpack(zip_of(_files(path, named, tree)), Path(scratch, "bot"))
            rename_unless_beaten(Path(scratch, "bot"), folder)
    return folder


def _files(folder: Path, named: str, tree: str) -> Iterator[tuple[str, bytes, bool]]:
    """Read the files themselves, since `git archive` would run the repository's own filters."""
    listing = _git(folder, named, "ls-tree", "-r", "-l", "-z", "--full-tree", tree, may_fetch=True)
    for about, raw in (entry.split(b"\t", 1) for entry in listing.split(b"\0")[:-1]):
        (mode, kind, key, size), name = about.decode().split(), raw.decode(errors="replace")
        if kind == "commit":
            if not (folder / name / ".git").exists():
                raise InputError(
                    f"{named} needs its submodule {name}: run git submodule update --init"
                )
            inside = _files(folder / name, f"the submodule {name} of {named}", key)
            yield from ((f"{name}/{own}", data, runs) for own, data, runs in inside)
        elif mode == "120000" or (size.isdigit() and int(size) > MAX_BYTES):
            raise InputError(f"{name} in {named} is a link, or is over {MAX_BYTES:,} bytes")
        else:
            content = _git(folder, named, "cat-file", "blob", key)
            yield name, _from_lfs(folder, f"{name} in {named}", content), mode == "100755"


def _from_lfs(folder: Path, named: str, content: bytes) -> bytes:
    """Return the file that a Git LFS pointer stands for. Any other content is returned as it is."""
    if not (pointer := _LFS_POINTER.match(content)):
        return content
    key, store = pointer[1].decode(), _git(folder, named, "rev-parse", "--git-common-dir")
    kept = folder / os.fsdecode(store.strip()) / "lfs" / "objects" / key[:2] / key[2:4] / key
    if not kept.is_file() or kept.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{named} is in Git LFS, and is over {MAX_BYTES:,} bytes or has not been downloaded. "
            "Run git lfs fetch --all."
        )
    return kept.read_bytes()


def _has_plain_settings(folder: Path) -> bool:
    """A blobless clone fetches files to list their sizes. Other settings could run a command."""
    command = ["git", "-C", str(folder), "config", "--local", "--list", "--name-only"]
    names = (
        subprocess.run(command, capture_output=True).stdout.decode(errors="replace").splitlines()
    )
    return all(map(_PLAIN_SETTING.fullmatch, names))


def _git(folder: Path, named: str, *words: str, may_fetch: bool = False) -> bytes:
    settings = ["core.fsmonitor=false", f"core.hooksPath={os.devnull}"]
    try:
        settings += [] if may_fetch and _has_plain_settings(folder) else ["protocol.allow=never"]
        command = [
            "git",
            "-C",
            str(folder),
            *(f for each in settings for f in ("-c", each)),
            *words,
        ]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        raise InputError(f"{named} needs git, which is not installed") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")[:300]
        raise InputError(
            f"git cannot find {named}, so check that it is committed and fetched: {said}"
        )
    return done.stdout
