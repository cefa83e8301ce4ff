"""The parts of the host that every sandbox sees, read-only: the system and language runtimes."""

import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tournaments.bots.command_files import is_interpreter
from tournaments.bots.toolchains import find_program
from tournaments.model.bots import Program

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Not all of /etc: when the host is root, a sandbox can read any file that it is shown.
_ETC = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "java*"),
    *("maven/m2.conf", "maven/logging", "ssl/certs", "ssl/openssl.cnf", "pki/ca-trust"),
)
_OWN = "/packages"
_TOOLS = ("go", "java", "javac", "mvn", "node", "npm")
_PACKAGES = ("croupier", "croupier_bot", "referee", "tournaments", "grpc", "google.protobuf")


def _rust() -> list[Path]:
    """Return the folders of Rust's toolchain. rustup's programs are proxies into the home folder,
    so go to the toolchain itself.
    """
    rustc = find_program("rustc")
    if not rustc:
        return []
    done = subprocess.run([rustc, "--print", "sysroot"], capture_output=True, text=True, cwd="/")
    return [] if done.returncode else [Path(done.stdout.strip(), "bin")]


@cache
def _program_folders() -> list[Path]:
    """Return the `bin` folders of toolchains that have a tree of their own."""
    found = [Path(path).resolve().parent for tool in _TOOLS if (path := find_program(tool))]
    too_wide = {Path.home(), Path.home() / ".local", *Path.home().parents}
    folders = [path for path in (*found, *_rust()) if path.name == "bin"]
    return list(dict.fromkeys(path for path in folders if path.parent not in too_wide))


def _python() -> list[Path]:
    specs = filter(None, map(find_spec, _PACKAGES))
    packages = [Path(folder) for spec in specs for folder in spec.submodule_search_locations or ()]
    # An installed package needs its neighbours. One in a checkout does not.
    roots = [next((p for p in path.parents if _is_site(p)), path) for path in packages]
    interpreter = Path(sys.executable).resolve().parent.parent
    return [Path(sys.prefix), Path(sys.base_prefix), interpreter, *roots]


def _is_site(path: Path) -> bool:
    return path.name in ("site-packages", "dist-packages")


@cache
def shared_paths() -> list[Path]:
    paths = [Path(path) for path in _SYSTEM if os.path.lexists(path)]
    paths += [path for pattern in _ETC for path in Path("/etc").glob(pattern)]
    for path in (*_python(), *(folder.parent for folder in _program_folders())):
        if path != Path("/") and not any(path.is_relative_to(known) for known in paths):
            paths.append(path)
    return paths


def is_shared(path: Path) -> bool:
    return any(path.is_relative_to(shared) for shared in shared_paths())


def own_environment(bot: Program) -> list[Path]:
    """Return the trees of an interpreter that a host's `command` gives by its path."""
    if not (bot.shares_its_folder and "/" in bot.command[0] and is_interpreter(bot.command[0])):
        return []
    program = Path(os.path.normpath(bot.folder / bot.command[0]))
    folders = (path.parent for path in (program, program.resolve()))
    trees = dict.fromkeys(each.parent if each.name == "bin" else each for each in folders)
    return [tree for tree in trees if not is_shared(tree / "bin")]


def mounts(packages: Path | None) -> list[str]:
    """Return bubblewrap's options that show a bot its own Python packages."""
    return ["--ro-bind", str(packages), _OWN] if packages else []


def environment(packages: Path | None = None) -> dict[str, str]:
    # npm's own bin folder holds wrappers that work only through the links in Node's.
    tools = [folder for folder in _program_folders() if "node_modules" not in folder.parts]
    folders = [Path(sys.executable).parent, *tools, "/usr/local/bin", "/usr/bin", "/bin"]
    sites = [*[_OWN] * bool(packages), *filter(_is_site, shared_paths())]
    return {
        "PATH": os.pathsep.join(map(str, folders)),
        "USER": "bot",
        "LOGNAME": "bot",
        "HOME": "/tmp",
        "TMPDIR": "/tmp",
        "LANG": "C.UTF-8",
        **({"CROUPIER_PACKAGES": _OWN} if packages else {}),
        **({"PYTHONPATH": os.pathsep.join(map(str, sites))} if sites else {}),
    }
