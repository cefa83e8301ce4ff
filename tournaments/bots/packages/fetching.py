"""How each language's packages are fetched.

Each tool runs in the sandbox, in a folder that holds only what is written here from plain names and
versions. It is told to build and run nothing that it fetches.
"""

import shutil
import sys
from collections.abc import Sequence
from html import escape
from pathlib import Path

from uv import find_uv_bin

from tournaments.bots.packages import registries
from tournaments.bots.packages.lists import CRATES
from tournaments.bots.packages.package import Package

TARGET = "target"
"""The folder, inside the one that is given, that Python packages are installed to."""


def python(
    packages: Sequence[Package], scratch: Path, bot_folder: Path, trusted: bool
) -> list[list[str]]:
    """A wheel is only unpacked, where a source package would run its own set-up.

    A trusted bot's commands run in its own folder, since its list may name paths there.
    """
    place = scratch if trusted else Path()
    wanted, constraints, wheels = (
        [p.version for p in packages if p.role == role] for role in ("", "constraint", "wheel")
    )
    install = [find_uv_bin(), "pip", "install", "--quiet", "--color=never", "--compile-bytecode"]
    install += [f"--python={sys.executable}", f"--target={place / TARGET}", "--link-mode=copy"]
    install += ["--no-index"] * registries.has_no_index() + ["--no-cache"] * (not trusted)
    commands = []
    if wanted:
        (scratch / "wanted.txt").write_text("\n".join(wanted))
        (scratch / "constraints.txt").write_text("\n".join(constraints))
        lists = ["-r", str(place / "wanted.txt"), "-c", str(place / "constraints.txt")]
        commands.append([*install, *lists, *([] if trusted else ["--only-binary=:all:"])])
    if wheels:
        (scratch / "wheels").mkdir()
        names = [Path(shutil.copy(bot_folder / each, scratch / "wheels")).name for each in wheels]
        paths = [str(place / "wheels" / name) for name in names]
        commands.append([*install, "--offline", "--no-deps", *paths])
    return commands


def go(packages: Sequence[Package], scratch: Path) -> list[str]:
    whole = [f"{p.name}@{p.version}" for p in packages if not p.version.endswith("/go.mod")]
    bare = [f"{p.name}@{p.version[:-7]}" for p in packages if p.version.endswith("/go.mod")]
    (scratch / "whole").write_text("\n".join(whole))
    (scratch / "bare").write_text("\n".join(bare))
    script = """export GOFLAGS=-modcacherw GOVCS='*:off'
        xargs -r go mod download < whole && xargs -r go list -m < bare > /dev/null"""
    return ["sh", "-c", script]


def rust(packages: Sequence[Package], scratch: Path) -> list[str]:
    """Return the command that fetches these crates.

    Cargo fetches a crate that has been yanked only if a lock file names it.
    """
    locked = [
        f'[[package]]\nname = "{p.name}"\nversion = "{p.version}"\nsource = "{CRATES}"\n'
        f'checksum = "{p.checksum}"'
        for p in packages
        if p.checksum
    ]
    (scratch / "Cargo.lock").write_text("\n".join(["version = 3", *locked]))
    lines = ['[package]\nname = "wanted"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[dependencies]']
    for number, (name, version, *_) in enumerate(packages):
        pinned = f'package = "{name}", version = "={version}", default-features = false'
        lines.append(f"p{number} = {{ {pinned} }}")
    (scratch / "Cargo.toml").write_text("\n".join(lines))
    return ["cargo", "fetch", "--quiet"]


def typescript(packages: Sequence[Package], _scratch: Path) -> list[str]:
    return ["npm", "cache", "add", "--", *(f"{p.name}@{p.version}" for p in packages)]


def java(packages: Sequence[Package], scratch: Path) -> list[str]:
    def dependencies(managed: bool) -> str:
        listed = ""
        for name, version, _, role, _, classifier in (
            p for p in packages if bool(p.role) == managed
        ):
            group, _, artifact = name.partition(":")
            tags = {"groupId": group, "artifactId": artifact, "version": version}
            tags["classifier"] = classifier
            tags |= {"type": "pom", "scope": "import"} if role == "import" else {}
            inner = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags.items() if value)
            listed += f"<dependency>{inner}</dependency>"
        return f"<dependencies>{listed}</dependencies>"

    (scratch / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>bot</groupId>"
        "<artifactId>wanted</artifactId><version>1</version>"
        f"<dependencyManagement>{dependencies(True)}</dependencyManagement>"
        f"{dependencies(False)}</project>"
    )
    # A package can name further repositories. They all stand for the host's.
    url = escape(registries.maven_repository())
    mirror = f"<mirror><id>host</id><mirrorOf>*</mirrorOf><url>{url}</url></mirror>"
    (scratch / "settings.xml").write_text(f"<settings><mirrors>{mirror}</mirrors></settings>")
    plugin = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
    return ["mvn", "--batch-mode", "--quiet", "--settings", "settings.xml", f"{plugin}:resolve"]


COMPILED = {"go": go, "rust": rust, "typescript": typescript, "java": java}
"""These fill the caches that sandboxed builds share."""
