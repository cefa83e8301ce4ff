"""`doctor` and `prepare`."""

import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from typer import Argument

from tournaments.bots import toolchains
from tournaments.bots.sandbox import bubblewrap, dependencies
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.platform.linux import cgroups
from tournaments.platform.process_trees import keeps_scheduler_times
from tournaments.platform.resources import is_root, processors


def doctor() -> None:
    cgroup, problem = cgroups.delegated(), bubblewrap.problem()
    watched = "watched ten times a second (no cgroup is delegated to this process)"
    fair = keeps_scheduler_times()
    rows = [
        ("Python", sys.version.split()[0]),
        ("Packages", f"fetched by uv {version('uv')}"),
        ("Cores", str(processors())),
        ("Clock", "gives back time spent waiting for a core" if fair else "wall time only"),
        (
            "Sandbox",
            "no"
            if problem
            else "yes: files, network and processes are cut off, and system calls filtered",
        ),
    ]
    if not problem:
        rows += [
            ("Memory, processes", f"enforced by the kernel, under {cgroup}" if cgroup else watched),
            ("Scratch, output", "enforced"),
        ]
        if is_root():
            rows.append(("User", "root: an ordinary account is safer for strangers' bots"))
    print(text.columns(rows, left=(0, 1)))
    if problem:
        print(f"\nThere is no sandbox, because {problem}")
    print("\nToolchains:")
    print(text.indent(text.columns(map(_toolchain, toolchains.LANGUAGES), left=(0, 1)), "  "))


def _toolchain(language: str) -> tuple[str, str]:
    if missing := toolchains.missing_for(language):
        return language, f"no: {toolchains.missing_program(missing[0], Path())}"
    if language in dependencies.FETCHED and not dependencies.is_prepared(language):
        return language, f"yes; for sandboxed builds, first run `croupier prepare {language}`"
    return language, "yes"


def prepare(
    languages: Annotated[
        list[str] | None,
        Argument(
            metavar="[LANGUAGE]...",
            help="The languages to prepare.",
            show_default="all that are installed",
        ),
    ] = None,
) -> None:
    """Example: go rust"""
    for language in [toolchains.language_named(e) for e in languages or toolchains.LANGUAGES]:
        if missing := toolchains.missing_for(language):
            reason = toolchains.missing_program(missing[0], Path())
            if languages:
                raise InputError(reason)
            print(f"{language}: left out, as {reason}")
        elif language in dependencies.FETCHED:
            print(f"{language}: fetching", flush=True)
            dependencies.prepare(language)
        else:
            print(f"{language}: needs nothing more")
    print(f"Sandboxed builds now share {dependencies.folder()}, read-only.")
