"""How each language's packages are fetched.

Each tool runs in a folder that holds only what is written here, from plain names and versions. So
it reads none of the bot's files, and it is told to build and run nothing that it fetches.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from tournaments.processes.packages.lists import Package


def python(packages: Sequence[Package], target: Path, trusted: bool) -> list[str]:
    """A wheel is only unpacked, where a source package would run its own set-up."""
    (listing := target.with_name("wanted.txt")).write_text("\n".join(p.version for p in packages))
    quiet = ["--quiet", "--disable-pip-version-check", "--no-input", "--no-warn-conflicts"]
    words = [sys.executable, "-P", "-m", "pip", "install", *quiet, "--target", str(target)]
    return [*words, "--requirement", str(listing), *["--only-binary=:all:"] * (not trusted)]


def go(packages: Sequence[Package], scratch: Path) -> list[str]:
    """Only through a module proxy, since a module's name would otherwise be an address."""
    proxies = os.environ.get("GOPROXY", "").replace("|", ",").split(",")
    kept = ",".join(each for each in proxies if each not in ("", "direct"))
    whole = [f"{p.name}@{p.version}" for p in packages if not p.version.endswith("/go.mod")]
    bare = [f"{p.name}@{p.version[:-7]}" for p in packages if p.version.endswith("/go.mod")]
    (scratch / "whole").write_text("\n".join(whole))
    (scratch / "bare").write_text("\n".join(bare))
    script = """export GOFLAGS=-modcacherw GOVCS='*:off' GOPROXY="${1:-$(go env GOPROXY)}"
        GOPROXY="${GOPROXY%[,|]direct}"
        xargs -r go mod download < whole && xargs -r go list -m < bare > /dev/null"""
    return ["sh", "-c", script, "sh", kept]


def rust(packages: Sequence[Package], scratch: Path) -> list[str]:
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
        for name, version, _, role in (p for p in packages if bool(p.role) == managed):
            group, _, artifact = name.partition(":")
            tags = {"groupId": group, "artifactId": artifact, "version": version}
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
    plugin = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
    return ["mvn", "--batch-mode", "--quiet", f"{plugin}:resolve"]


COMPILED = {"go": go, "rust": rust, "typescript": typescript, "java": java}
"""These fill the caches that sandboxed builds share."""
