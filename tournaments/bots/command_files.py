"""Finds the files of a bot that is given as a command: those it names, and those they import."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tournaments.bots.detection import start_of
from tournaments.model.bots import Program

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|node|java|(ba|da|z)?sh|ruby|perl|lua|php|env")
_SYSTEM = ("/usr/", "/bin/")
_IMPORT = re.compile(r"(?m)^.*\b(?:import|from|require|include|use|dofile)\w*\b.*$")
_SCRIPTS = (".js", ".mjs", ".cjs", ".rb", ".pl", ".pm", ".lua", ".php")


def is_interpreter(program: str) -> bool:
    on_the_path = "/" not in program or program.startswith(_SYSTEM)
    return on_the_path or bool(_INTERPRETER.fullmatch(Path(program).stem))


def named_paths(bot: Program) -> dict[str, Path]:
    """Return what the command names, by the words that name it. Its script or program is first."""
    return _named(bot.command[is_interpreter(bot.command[0]) :], bot.folder)


def _named(words: Iterable[str], folder: Path) -> dict[str, Path]:
    """A word can hold several names, as in `sh -c "..."`, `--table=t.bin` and `-cp a.jar:b.jar`."""
    found = {}
    for word in words:
        for name in (word, *re.split(r"[\s;\"']+|^-[\w-]+=|:(?![\\/])", word)):
            module = name.replace(".", "/")
            for each in (name, f"{module}.py", f"{module}/__main__.py", f"{module}.class"):
                path = Path(os.path.normpath(folder / each[:1000]))
                if os.path.isfile(path) or (os.path.isdir(path) and folder in path.parents):
                    found[name] = path
                    break
    return found


def imported_by(file: Path, roots: Iterable[Path]) -> Iterator[Path]:
    """Yield the files and folders that a file imports, looking for them in `roots`."""
    if file.suffix == ".class":
        yield from file.parent.glob("*.class")
    elif file.suffix == ".py" or re.match(r"#!.*python", start_of(file)):
        yield from _python_imports(file, [*roots])
    elif file.suffix in (".sh", ".bash") or re.match(r"#!.*sh\b", start_of(file)):
        lines = re.sub(r"(?m)#.*|\$\S*?/|\$\(dirname .*?/", " ", start_of(file)).splitlines()
        yield from (path for root in roots for path in _named(lines, root).values())
    elif file.suffix in _SCRIPTS:
        names = re.findall(r"[\w./-]+", " ".join(_IMPORT.findall(start_of(file))))
        endings = ("", *_SCRIPTS, ".json", "/index.js")
        paths = (
            file.parent / f"{name[:200].lstrip('/')}{end}" for name in names for end in endings
        )
        yield from (Path(os.path.normpath(path)) for path in paths if os.path.isfile(path))
        for root in roots if file.suffix.endswith("js") else ():
            yield from filter(Path.exists, (root / "package.json", root / "node_modules"))


def _python_imports(file: Path, roots: list[Path]) -> Iterator[Path]:
    nodes: Iterable[ast.AST] = ()
    with suppress(SyntaxError, ValueError, RecursionError):  # Python itself will say what is wrong.
        nodes = ast.walk(ast.parse(file.read_bytes()))
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for root in file.parents[level - 1 : level] if level else roots:
                for alias in node.names:
                    yield from _module_files(root, f"{package}.{alias.name}".strip(".").split("."))
    yield from file.parent.glob("__init__.py")


def _module_files(folder: Path, names: list[str]) -> Iterator[Path]:
    for name in names:
        for ending in (".py", ".so", ".*.so", ".pyd", ".*.pyd", "/__init__.py"):
            yield from folder.glob(name + ending)
        folder /= name
