"""Reads a bot's lists of packages as data. Only plain names and versions get through."""

import json
import platform
import re
import sys
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from packaging.utils import canonicalize_name

from tournaments.bots.packages.package import Package, text_of
from tournaments.bots.packages.requirements import from_pyproject, from_requirements
from tournaments.model.errors import InputError

MAX_PACKAGES = 2_000

CRATES = "registry+https://github.com/rust-lang/crates.io-index"
_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}

_WORD = "[A-Za-z0-9_][A-Za-z0-9_.-]*"
_SEMVER = r"\d+\.\d+\.\d+(-[A-Za-z0-9.-]+)?(\+[A-Za-z0-9.-]+)?"
_NOT_A_TARBALL = r"(?!.*\.(?i:tgz|tar|tar.gz)$)"
_GRAMMARS = {
    "go": (r"[a-z0-9][a-z0-9.-]*(/[A-Za-z0-9_~-][A-Za-z0-9_.~-]*)*", rf"v{_SEMVER}(/go\.mod)?"),
    "rust": ("[A-Za-z][A-Za-z0-9_-]*", _SEMVER),
    "typescript": (f"(@{_WORD}/)?{_WORD}", _NOT_A_TARBALL + _SEMVER),
    "java": (f"{_WORD}:{_WORD}", "([A-Za-z0-9][A-Za-z0-9_.+-]*)?"),
}
"""What each registry allows as a name and as a version. A tool may run anything else."""


def _go(path: Path) -> Iterator[Package]:
    for name, version, _ in filter(None, map(str.split, text_of(path).splitlines())):
        yield Package(name, version)


def _cargo(path: Path) -> Iterator[Package]:
    for each in tomllib.loads(text_of(path)).get("package", ()):
        if "source" in each:
            foreign, checksum = each["source"] != CRATES, each.get("checksum", "")
            yield Package(each["name"], each["version"], foreign, checksum=checksum)


def _npm(path: Path) -> Iterator[Package]:
    here = {"os": sys.platform, "cpu": _PROCESSORS.get(platform.machine(), platform.machine())}
    for place, each in json.loads(text_of(path))["packages"].items():
        elsewhere = each.get("optional") and any(v not in each.get(k, v) for k, v in here.items())
        if "node_modules/" in place and not (elsewhere or each.get("link") or each.get("inBundle")):
            name = each.get("name") or place.rpartition("node_modules/")[2]
            yield Package(name, each["version"], each.get("resolved", "").startswith(("git", "fi")))


def _maven(path: Path) -> Iterator[Package]:
    text = text_of(path)
    if "<!ENTITY" in text:
        raise ValueError("it defines entities")
    project = ElementTree.fromstring(text)
    known = {e.tag.rpartition("}")[2]: e.text or "" for e in project.iterfind("{*}properties/*")}
    for prefix in ("{*}dependencyManagement/", ""):
        for each in project.iterfind(prefix + "{*}dependencies/{*}dependency"):
            group, artifact, version, scope, classifier = (
                re.sub(r"\$\{(.*?)\}", lambda m: known.get(m[1], m[0])[:200], given.strip()[:200])
                for key in ("groupId", "artifactId", "version", "scope", "classifier")
                for given in [each.findtext("{*}" + key, "")]
            )
            role = prefix and ("import" if scope == "import" else "managed")
            yield Package(f"{group}:{artifact}", version, scope == "system", role, "", classifier)


FILES: dict[str, tuple[str, Callable[[Path], Iterator[Package]]]] = {
    "requirements.txt": ("python", from_requirements),
    "pyproject.toml": ("python", from_pyproject),
    "go.sum": ("go", _go),
    "Cargo.lock": ("rust", _cargo),
    "package-lock.json": ("typescript", _npm),
    "pom.xml": ("java", _maven),
}
"""Each one's language and reader."""


def _is_plain(package: Package, language: str) -> bool:
    words = package.name, package.version, package.checksum, package.classifier
    grammars = *_GRAMMARS[language], "([0-9a-f]{64})?", f"({_WORD})?"
    return all(
        len(word) <= 214 and ".." not in word and re.fullmatch(grammar, word, re.ASCII)
        for grammar, word in zip(grammars, words, strict=True)
    )


def listed(folder: Path, language: str) -> list[Package]:
    found: dict[Package, None] = {}
    readers = {name.lower(): reader for name, (its, reader) in FILES.items() if its == language}
    for path in sorted(folder.iterdir()):
        reader = readers.get(path.name.lower().replace(".txt.txt", ".txt"))
        if reader and path.is_file() and not path.is_symlink():
            try:
                for package in reader(path):
                    odd = language != "python" and not _is_plain(package, language)
                    found[package._replace(foreign=package.foreign or odd)] = None
                    if len(found) > MAX_PACKAGES:
                        raise ValueError(f"it lists over {MAX_PACKAGES:,} packages")
            except (ValueError, SyntaxError) as error:
                raise InputError(f"its {path.name} cannot be read: {error}") from None
            except (LookupError, TypeError, AttributeError, RecursionError):
                raise InputError(f"its {path.name} is not of a form that is known") from None
    wheels = {package.name for package in found if package.role == "wheel"}
    return [p for p in found if p.role == "wheel" or canonicalize_name(p.name) not in wheels]
