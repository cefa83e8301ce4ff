"""Writes bubblewrap's command line."""

import os
import shutil
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tournaments.bots.sandbox import runtime
from tournaments.model.errors import InputError
from tournaments.platform.linux import seccomp
from tournaments.platform.linux.cgroups import MAX_THREADS
from tournaments.platform.pipes import run_with_descriptor
from tournaments.platform.resources import allowed_threads
from tournaments.platform.supervisor import IS_LINUX, read

BOT_FOLDER = "/bot"
SCRATCH = ("/tmp", "/dev/shm")
_SLACK = 1024 * 1024  # Scratch holds a little more than its limit, so that going over shows.
_DEBIANS_SWITCH = "kernel.unprivileged_userns_clone"

CONTAINER_OPTIONS = (
    "--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
    "--security-opt systempaths=unconfined"
)
"""What bubblewrap needs of Docker. Podman takes these too, and needs all but the second."""
IN_A_CONTAINER = (
    "Croupier's image has one, on any system with Docker or Podman. Build it once, in a clone of "
    "Croupier:\n    docker build -f deploy/Containerfile -t croupier .\n"
    "Then, in your own folder, write this in place of `croupier`:\n"
    f'    docker run --rm -it --init --cap-drop ALL -v "${{PWD}}:/work" '
    f"{CONTAINER_OPTIONS} croupier"
)


def wrap(
    argv: Sequence[str], mounts: Sequence[str], scratch: int, calls: int, network: bool = False
) -> list[str]:
    """`argv` in a sandbox. `mounts` are further options, and must provide `BOT_FOLDER`.

    `calls` is from `seccomp.opened`, and the command must inherit it.
    """
    words = [
        shutil.which("bwrap") or "bwrap",
        "--unshare-all",
        "--unshare-user",
        "--disable-userns",
    ]
    words += ["--uid", "65534", "--gid", "65534", "--cap-drop", "ALL", "--hostname", "table"]
    words += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
    words += ["--seccomp", str(calls)]
    for name in ("passwd", "group"):  # Runtimes look their user up, and fail if there is none.
        words += ["--ro-bind", str(Path(__file__).parent / "etc" / name), f"/etc/{name}"]
    words += [word for folder in SCRATCH for word in scratch_at(folder, scratch)]
    for path in map(str, runtime.shared_paths()):
        is_link = os.path.islink(path) and os.path.dirname(path) == "/"
        words += ["--symlink", os.readlink(path), path] if is_link else ["--ro-bind", path, path]
    if network:
        words.append("--share-net")
        for name in ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"):
            words += ["--ro-bind-try", name, name]
    words += [*mounts, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", BOT_FOLDER, "--"]
    if os.path.exists("/usr/bin/prlimit"):
        # A ceiling that holds between two looks by the monitor. The kernel exempts root from it.
        most = allowed_threads(2 * MAX_THREADS)
        words += ["/usr/bin/prlimit", f"--nproc={most}", "--core=0", "--"]
    return [*words, *argv]


def scratch_at(folder: str, size: int) -> list[str]:
    return ["--size", str(size + _SLACK), "--tmpfs", folder]


def overlay_of(folder: Path) -> list[str]:
    """Return the options that show a folder as `BOT_FOLDER`, with any changes kept in memory."""
    return ["--overlay-src", str(folder), "--tmp-overlay", BOT_FOLDER]


@cache
def can_overlay(example: Path) -> bool:
    """It needs bubblewrap 0.10 and Linux 5.11, and not every disk or container allows it."""
    with seccomp.opened() as calls:
        trial = wrap(["touch", "trial"], overlay_of(example), 4096, calls)
        return not run_with_descriptor(trial, runtime.environment(), calls).returncode


@cache
def problem() -> str | None:
    """Return why there can be no sandbox on this machine, and how to get one."""
    if not IS_LINUX:
        return f"the sandbox needs Linux. {IN_A_CONTAINER}"
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed. On Debian or Ubuntu: apt install bubblewrap"
    try:
        with seccomp.opened() as calls:
            python = [sys.executable, "-P", "-c", "import croupier"]
            trial = wrap(python, ["--dir", BOT_FOLDER], 4096, calls)
            done = run_with_descriptor(trial, runtime.environment(), calls)
    except OSError as error:
        return f"it cannot filter system calls ({error}). On Debian: apt install libseccomp2"
    said = done.stderr.strip()[-300:]
    if done.returncode and said.startswith("bwrap:"):
        return f"bubblewrap cannot make a sandbox here: {said}\n{_cure(said)}"
    return f"bubblewrap works, but Python failed inside it: {said}" if done.returncode else None


def _cure(said: str) -> str:
    """Name what is in bubblewrap's way, from what it said and from this machine's settings."""
    if "Unknown option" in said:
        return f"It needs version 0.8 or later. {IN_A_CONTAINER}"
    if os.path.exists("/.dockerenv") or os.path.exists("/run/.containerenv"):
        return f"This container's defaults are in the way. Start it with:\n    {CONTAINER_OPTIONS}"
    if read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns").strip() == b"1":
        profile = f"profile bwrap {shutil.which('bwrap')} flags=(unconfined) {{ userns, }}"
        return (
            "AppArmor forbids it user namespaces, as it does on Ubuntu 24.04. To allow them:\n"
            f"    echo 'abi <abi/4.0>, {profile}' | sudo tee /etc/apparmor.d/bwrap\n"
            "    sudo apparmor_parser -r /etc/apparmor.d/bwrap"
        )
    for setting, value in (("user.max_user_namespaces", 15000), (_DEBIANS_SWITCH, 1)):
        if read(f"/proc/sys/{setting.replace('.', '/')}").strip() == b"0":
            return f"User namespaces are off. To allow them: sudo sysctl {setting}={value}"
    return f"It must be allowed to create user namespaces. {IN_A_CONTAINER}"


def require(way_out: str = "") -> None:
    """`way_out` says how to do without it, where that is allowed."""
    if found := problem():
        other = f"\nOr, if you trust every bot with all that you can do yourself, {way_out}."
        raise InputError(f"a sandbox is needed, but {found}{other if way_out else ''}")
