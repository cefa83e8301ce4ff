"""Packs a bot's source as a zip file, and unpacks one that a stranger may have made."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import stat
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any

import chardet

from referee.cache import cache_folder
from tournaments.bots.detection import is_paperwork, write_manifest
from tournaments.bots.source import MAX_BYTES, MAX_FILES, Filter, never, source_files
from tournaments.bots.windows_files import find_manifest, is_manifest, mended
from tournaments.model import text
from tournaments.model.bots import Program
from tournaments.model.errors import InputError
from tournaments.platform.writing import rename_unless_beaten

_NAME_IS_UTF_8 = 0x800
ARCHIVE = re.compile(r"(?i)\.(zip|tgz|tar(-\d+)?(\.(gz|bz2|xz))?|rar|7z)$")

_MAX_DEPTH = 32
_LONGEST_SCRIPT = 1024 * 1024
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


def pack(bot: Program, is_ignored: Filter = never) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for relative in source_files(bot, is_ignored):
            target = (bot.folder / relative).resolve()
            if not (target.is_relative_to(bot.folder) and target.is_file()):
                raise InputError(
                    f"{bot.folder / relative} is a link that leads outside the bot's folder, or "
                    "not to a file. Put a copy in its place."
                )
            archive.write(target, relative)
    return out.getvalue()


def is_archive(name: str) -> bool:
    return bool(ARCHIVE.search(name))


def zip_of(files: Iterable[tuple[str, bytes, bool]]) -> bytes:
    """Return a zip file made from each file's path, its content, and whether it is a program.

    The same files give one hash.
    """
    out, total = io.BytesIO(), 0
    with zipfile.ZipFile(out, "w") as archive:
        for count, (name, content, program) in enumerate(files, 1):
            if (total := total + len(content)) > MAX_BYTES or count > MAX_FILES:
                raise InputError(
                    f"it holds more than {MAX_FILES:,} files or {text.size(MAX_BYTES)}"
                )
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            member.external_attr = (0o100755 if program else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, 1)
    return out.getvalue()


def as_zip(data: bytes, name: str = "") -> bytes:
    """Turn a zip file, a tar file, or one source file with this name into a zip file."""
    if data.startswith((b"Rar!", b"7z\xbc\xaf")):
        raise InputError("this is a RAR or 7z archive, which cannot be opened. Make a zip file.")
    if data.startswith((b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or data[257:262] == b"ustar":
        try:
            return zip_of(_in_tar(data))
        except (tarfile.TarError, lzma.LZMAError, OSError, RecursionError, *_BROKEN) as error:
            raise InputError(f"this is not a tar file that can be read ({error})") from None
    if name and not is_archive(name) and not data.startswith(b"PK"):
        return zip_of([(name.replace("\\", "/").rpartition("/")[2], data, False)])
    return data


class _Bounded(io.RawIOBase):
    """tarfile reads whatever a header asks for, so the limit is on the stream beneath it."""

    def __init__(self, data: bytes) -> None:
        opener: Any = {b"\x1f": gzip.open, b"\xfd": lzma.open}.get(data[:1], bz2.open)
        plain = data[257:262] == b"ustar"
        self._inner: Any = io.BytesIO(data) if plain else opener(io.BytesIO(data))
        self._left = MAX_BYTES + 2048 * MAX_FILES

    def read(self, size: int = -1) -> bytes:
        if (left := self._left - len(data := self._inner.read(size))) < 0:
            raise InputError(f"the tar file unpacks to more than {text.size(MAX_BYTES)}")
        self._left = left
        return bytes(data)


def _in_tar(data: bytes) -> Iterator[tuple[str, bytes, bool]]:
    with tarfile.open(fileobj=_Bounded(data), mode="r|", bufsize=1 << 20) as archive:
        for count, member in enumerate(archive):
            if count > 4 * MAX_FILES:
                raise InputError(f"the tar file holds more than {MAX_FILES:,} files")
            if member.isdir() or is_clutter(PurePosixPath(member.name)):
                continue
            if member.issparse() or not (member.isreg() and (file := archive.extractfile(member))):
                raise InputError(f"{member.name!r:.100} in the tar file is a link or a device")
            yield member.name, file.read(), bool(member.mode & stat.S_IXUSR)


def unpacked(data: bytes, source: str, submitted: bool = False) -> Path:
    """Unpack an archive into the cache, unless the one with this hash is there."""
    if not (folder := cache_folder("unpacked") / source[:32]).is_dir():
        with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder.parent) as scratch:
            unpack(as_zip(data), Path(scratch, "bot"), submitted)
            rename_unless_beaten(Path(scratch, "bot"), folder)
    return folder


def unpack(data: bytes, destination: Path, submitted: bool = False) -> None:
    """Unpack into a new folder.

    If someone has `submitted` it, the folder that holds `bot.toml` is the root, one is written if
    there is none, and scripts lose their Windows line ends.
    """
    try:
        # Reading a directory costs far more memory than it takes in the file, so count first.
        if data.count(b"PK\x01\x02") > 4 * MAX_FILES:
            raise InputError(f"the zip file holds more than {MAX_FILES:,} files")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = _members(archive)
            root = _root(members) if submitted else PurePosixPath()
            destination.mkdir(parents=True)
            for path, member in members.items():
                if path.is_relative_to(root):
                    _extract(archive, member, destination / path.relative_to(root), submitted)
    except _BROKEN as error:
        raise InputError(f"this is not a zip file that can be read ({error})") from None
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise InputError("the zip file uses one name for both a file and a folder") from None
    if submitted and not find_manifest(destination):
        write_manifest(destination)


def _members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    members = {}
    for member in archive.infolist():
        name = _name(member)
        path, shown = PurePosixPath(name), repr(name[:100])
        if path.is_absolute() or ".." in path.parts or name[1:2] == ":":
            raise InputError(f"the path {shown} in the zip file leads outside the bot's folder")
        if name.endswith("/") or not path.parts or is_clutter(path):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{shown} in the zip file is a link, which could lead outside")
        if member.flag_bits & 1 or member.compress_type not in (0, zipfile.ZIP_DEFLATED):
            raise InputError(f"{shown} is encrypted, or not compressed in the usual way (deflate)")
        longest = max(len(part.encode()) for part in path.parts)
        if len(path.parts) > _MAX_DEPTH or longest > 255 or len(name) > 500:
            raise InputError(f"the path {shown} in the zip file is too long")
        members[path] = member
    if len(members) > MAX_FILES:
        raise InputError(f"the zip file holds more than {MAX_FILES:,} files")
    # zipfile stops at each file's declared size, so the declared sizes can be trusted.
    if sum(member.file_size for member in members.values()) > MAX_BYTES:
        raise InputError(f"the zip file unpacks to more than {text.size(MAX_BYTES)}")
    return members


def _name(member: zipfile.ZipInfo) -> str:
    """Return a member's path. macOS writes UTF-8 without saying so, and some Windows tools write
    backslashes.
    """
    name = member.filename
    if not (member.flag_bits & _NAME_IS_UTF_8 or name.isascii()):
        raw = name.encode("cp437")
        encoding = chardet.detect(raw, include_encodings=("utf-8", "cp437"))["encoding"]
        name = unicodedata.normalize("NFC", raw.decode(encoding or "cp437", "replace"))
    return name.replace("\\", "/")


def is_clutter(path: PurePosixPath) -> bool:
    unwanted = {"__MACOSX", ".DS_Store", ".git", ".venv", "__pycache__", ".ipynb_checkpoints"}
    in_npm_links = "node_modules/.bin/" in str(path)
    return bool(unwanted & set(path.parts)) or path.name.startswith("._") or in_npm_links


def _root(members: dict[PurePosixPath, zipfile.ZipInfo]) -> PurePosixPath:
    found = sorted((len(path.parts), path) for path in members if is_manifest(path.name))
    if not found:
        code = [path.parent.parts for path in members if not is_paperwork(path.name)]
        shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*code, strict=False))
        return PurePosixPath(*(parts[0] for parts in shared))
    for depth, path in found:
        if depth == found[0][0] and path.parent != found[0][1].parent:
            raise InputError(f"the zip file holds several bots: {found[0][1]} and {path}")
    return found[0][1].parent


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path, mend: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as source, target.open("w+b") as copy:
        if mend and member.file_size <= _LONGEST_SCRIPT:
            copy.write(mended(target.name, source.read()))
        else:
            shutil.copyfileobj(source, copy)
        copy.seek(0)
        # Windows keeps no mark for programs, so go by their first bytes too.
        program = member.external_attr >> 16 & stat.S_IXUSR or copy.read(2) in (b"#!", b"\x7fE")
    target.chmod(0o755 if program else 0o644)
