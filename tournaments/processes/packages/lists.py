"""Reads a bot's lists of packages as data. Only plain names and versions get through."""

import codecs
import json
import platform
import re
import sys
import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from packaging.requirements import InvalidRequirement, Requirement

from tournaments.model.errors import InputError

MAX_BYTES = 8 * 1024 * 1024
MAX_PACKAGES = 2_000

_PLAIN = re.compile(r"[A-Za-z0-9@_][A-Za-z0-9@_.~/:+-]{0,200}")
_CRATES = "registry+https://github.com/rust-lang/crates.io-index"
_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}


class Package(NamedTuple):
    name: str
    version: str
    """For Python it is the whole requirement. It is empty where Maven is to find it."""
    foreign: bool = False
    """Whether it comes from an address or a path, and not from its language's registry."""
    role: str = ""
    """For Maven: `managed` or `import`, in `dependencyManagement`."""


def _text(path: Path) -> str:
    """PowerShell's `pip freeze > requirements.txt` writes UTF-16."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", "replace")


def _required(lines: Iterable[str]) -> Iterator[Package]:
    for line in lines:
        try:
            wanted = Requirement(line[:1000])
        except InvalidRequirement:
            if not re.match(r"[-./]|\w+[+:]", line):
                raise ValueError(f"{line!r:.80} is no requirement, such as numpy>=2") from None
            yield Package(line[:200], line, foreign=True)
        else:
            if not wanted.marker or wanted.marker.evaluate():
                wanted.marker = None
                yield Package(wanted.name, str(wanted), bool(wanted.url))


def _requirements(text: str) -> Iterator[Package]:
    lines = re.sub(r"\\\r?\n", " ", text).splitlines()
    bare = (re.sub(r"(^|\s)(#.*|--hash[= ]\S+)", "", line[:100_000]).strip() for line in lines)
    return _required(filter(None, bare))


def _pyproject(text: str) -> Iterator[Package]:
    return _required(tomllib.loads(text).get("project", {}).get("dependencies", ()))


def _go(text: str) -> Iterator[Package]:
    for name, version, _ in filter(None, map(str.split, text.splitlines())):
        yield Package(name, version)


def _cargo(text: str) -> Iterator[Package]:
    for each in tomllib.loads(text).get("package", ()):
        if "source" in each:
            yield Package(each["name"], each["version"], each["source"] != _CRATES)


def _npm(text: str) -> Iterator[Package]:
    here = {"os": sys.platform, "cpu": _PROCESSORS.get(platform.machine(), platform.machine())}
    for place, each in json.loads(text)["packages"].items():
        elsewhere = each.get("optional") and any(v not in each.get(k, v) for k, v in here.items())
        if "node_modules/" in place and not (elsewhere or each.get("link") or each.get("inBundle")):
            name = each.get("name") or place.rpartition("node_modules/")[2]
            yield Package(name, each["version"], each.get("resolved", "").startswith(("git", "fi")))


def _maven(text: str) -> Iterator[Package]:
    if "<!ENTITY" in text:
        raise ValueError("it defines entities")
    project = ElementTree.fromstring(text)
    known = {e.tag.rpartition("}")[2]: e.text or "" for e in project.iterfind("{*}properties/*")}
    for prefix in ("{*}dependencyManagement/", ""):
        for each in project.iterfind(prefix + "{*}dependencies/{*}dependency"):
            group, artifact, version, scope = (
                re.sub(r"\$\{(.*?)\}", lambda m: known.get(m[1], m[0])[:200], given.strip()[:200])
                for key in ("groupId", "artifactId", "version", "scope")
                for given in [each.findtext("{*}" + key, "")]
            )
            role = prefix and ("import" if scope == "import" else "managed")
            yield Package(f"{group}:{artifact}", version, scope == "system", role)


FILES: dict[str, tuple[str, Callable[[str], Iterator[Package]]]] = {
    "requirements.txt": ("python", _requirements),
    "pyproject.toml": ("python", _pyproject),
    "go.sum": ("go", _go),
    "Cargo.lock": ("rust", _cargo),
    "package-lock.json": ("typescript", _npm),
    "pom.xml": ("java", _maven),
}
"""Each one's language and reader."""


def _is_plain(package: Package) -> bool:
    words = (package.name, package.version or "0")
    return all(_PLAIN.fullmatch(word) and ".." not in word for word in words)


def listed(folder: Path, language: str) -> list[Package]:
    found: dict[Package, None] = {}
    readers = {name.lower(): reader for name, (its, reader) in FILES.items() if its == language}
    for path in sorted(folder.iterdir()):
        reader = readers.get(path.name.lower().replace(".txt.txt", ".txt"))
        if reader and path.is_file() and not path.is_symlink():
            try:
                for package in reader(_text(path)):
                    odd = language != "python" and not _is_plain(package)
                    found[package._replace(foreign=package.foreign or odd)] = None
                    if len(found) > MAX_PACKAGES:
                        raise ValueError(f"it lists over {MAX_PACKAGES:,} packages")
            except (ValueError, SyntaxError) as error:
                raise InputError(f"its {path.name} cannot be read: {error}") from None
            except (LookupError, TypeError, AttributeError, RecursionError):
                raise InputError(f"its {path.name} is not of a form that is known") from None
    return list(found)
