"""Writes the manual's pages that come from the code. Run: make reference"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import griffe
import typer

from tournaments.cli.menu import make_command
from tournaments.config import keys
from tournaments.model.text import size

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- `make reference` writes this page from the code. Do not edit it. -->"

FILE_SECTIONS = {
    "The top of a tournament file": keys.TOURNAMENT,
    "`[[stages]]`": keys.STAGE,
    "`[bots.NAME]`": keys.BOT_ENTRY,
    "A language model, there or in `bot.toml`": keys.MODEL,
    "`[budget]`": keys.BUDGET,
    "`[field]`": keys.FIELD,
    "`[limits]`": keys.LIMITS,
    "`[contest]`": keys.CONTEST,
    "`bot.toml`": keys.MANIFEST,
    "A parameter with a range": keys.PARAMETER,
}
PYTHON_PAGES = {
    "python-bots": (
        "Python for bots",
        ("croupier_bot", "croupier_bot.cards", "referee.simulation", "referee.learning"),
    ),
    "python-api": ("Python for experiments", ("tournaments.api",)),
    "python-games": ("Python for new games", ("referee.game", "referee.teaching")),
}
LIMITS = {
    "Tournaments": (
        ("A tournament file or `bot.toml`", "tournaments.config.section.MAX_BYTES"),
        ("A deals file", "tournaments.config.deals.MAX_BYTES"),
        ("A game's file, in bytes", "referee.games.registry.MAX_FILE"),
        ("A model's prompt file", "tournaments.config.models.MAX_PROMPT_BYTES"),
        ("Bots", "tournaments.model.setup.MAX_BOTS"),
        ("Characters in a bot's name", "tournaments.config.bots.MAX_NAME"),
        ("Stages", "tournaments.schedules.stage_rules.MAX_STAGES"),
        ("Rounds of a Swiss", "tournaments.schedules.stage_rules.MAX_SWISS_ROUNDS"),
        ("Runs that are rated together", "tournaments.records.combining.MAX_RUNS"),
        ("Games in a match", "tournaments.model.setup.MAX_MATCH"),
        ("Games in all, unless you give `--max-games`", "tournaments.config.tournament.MAX_GAMES"),
        ("Bot processes alive at once", "tournaments.execution.capacity.MOST_PROCESSES"),
    ),
    "Bots": (
        ("Files in a bot's source", "tournaments.bots.source.MAX_FILES"),
        ("A bot's source", "tournaments.bots.source.MAX_BYTES"),
        ("Entries in a bot's folder on this machine", "tournaments.bots.source.MAX_LOOKED_AT"),
        ("Its snapshot", "tournaments.bots.snapshots.MAX_BYTES"),
        ("Concurrency", "referee.dispatch.bot_status.MAX_CONCURRENCY"),
        ("Turns in a batch", "referee.dispatch.bot_status.MAX_BATCH"),
        ("Parameters", "tournaments.config.params.MAX_PARAMS"),
        ("Characters in a parameter", "tournaments.config.params.MAX_TEXT"),
        ("Packages in a bot's list", "tournaments.bots.packages.lists.MAX_PACKAGES"),
        ("That list", "tournaments.bots.packages.package.MAX_BYTES"),
        ("Threads in the sandbox", "tournaments.platform.linux.cgroups.MAX_THREADS"),
    ),
    "Classes and contests": (
        ("A roster", "tournaments.config.roster.MAX_BYTES"),
        ("People", "tournaments.contest.people.entrants.MAX_PEOPLE"),
        ("Entrants", "tournaments.contest.people.entrants.MAX_ENTRANTS"),
        ("Versions of their bots", "tournaments.contest.submissions.uploads.MAX_VERSIONS"),
    ),
    "Results from elsewhere": (
        ("A file for `rate`", "tournaments.config.results.MAX_BYTES"),
        ("Players", "tournaments.config.results.MAX_PLAYERS"),
        ("Players, where there are scores", "tournaments.config.results.MAX_SCORED"),
        ("Results between pairs", "tournaments.config.results.MAX_PAIRS"),
    ),
}


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield "`croupier COMMAND --help` prints the same."
    yield from _menu(make_command(), None, "croupier")


def _menu(menu: Any, parent: typer.Context | None, name: str) -> Iterator[str]:
    context, submenus = typer.Context(menu, parent, name), []
    for title, items in menu.sections.items():
        yield f"## {context.command_path}: {title.lower()}" if parent else f"## {title}"
        for item in items:
            command = menu.resolve_command(context, [item])[1]
            if hasattr(command, "sections"):
                submenus.append((command, item))
            else:
                yield from _command(command, f"{context.command_path} {item}")
    for submenu, item in submenus:
        yield from _menu(submenu, context, item)


def _command(command: Any, words: str) -> Iterator[str]:
    yield f"### {words}"
    yield from (" ".join(paragraph.split()) for paragraph in command.help.strip().split("\n\n"))
    if command.epilog:
        yield f"```sh\n{command.epilog.removeprefix('Example: ')}\n```"
    if shown := [each for each in command.params if not each.hidden]:
        yield table(("Argument or option", "Meaning", "Default"), map(_parameter, shown))


def _parameter(parameter: Any) -> tuple[str, str, str]:
    names = [name for name in (*parameter.opts, *parameter.secondary_opts) if name.startswith("-")]
    spelling = " ".join(filter(None, [", ".join(names), parameter.metavar]))
    if not parameter.help:
        raise SystemExit(f"{spelling} has no help")
    default = parameter.show_default
    if not isinstance(default, str):
        default = str(parameter.default) if default and parameter.default else ""
    return f"`{spelling}`", parameter.help, "required" if parameter.required else default


def files_page() -> Iterator[str]:
    yield "# The files' keys"
    yield (
        "[Running a tournament](../guides/tournament.md) and "
        "[Writing a bot](../guides/writing-a-bot.md) show these files whole. Both are TOML."
    )
    yield (
        "A path starts from the folder of the file that holds it. Letter case matters only in "
        "names, paths, commands and the seed. A file can be saved as UTF-8, UTF-16, UTF-32 or "
        "Windows-1250, 1251, 1252 or 1258, with any line endings. Every problem in it is reported "
        "at once."
    )
    for title, section in FILE_SECTIONS.items():
        yield f"## {title}"
        rows = ((f"`{name}`", *key) for name, key in section.items())
        yield table(("Key", "Meaning", "Default"), rows)


def limits_page() -> Iterator[str]:
    yield "# Limits"
    yield (
        "Past any of these, Croupier stops with a message. `croupier games` gives each game's cap "
        "on moves, and [`[limits]`](files.md#limits) sets those of the sandbox."
    )
    for title, rows in LIMITS.items():
        yield f"## {title}"
        yield table(("What", "Limit"), ((what, _limit(constant)) for what, constant in rows))


def _limit(constant: str) -> str:
    module, _, name = constant.rpartition(".")
    value = getattr(import_module(module), name)
    return size(value) if "BYTES" in name else f"{value:,}"


def python_page(title: str, modules: Sequence[str], loader: griffe.GriffeLoader) -> Iterator[str]:
    yield f"# {title}"
    for name in modules:
        module = loader.modules_collection[name]
        yield f"## {name}"
        yield from _docstring(module)
        for member in _public(module):
            if member.is_function or member.is_class or member.docstring:
                yield f"### {member.name}"
                yield from _member(member)


def _public(holder: Any) -> list[Any]:
    """Return what a module exports or a class offers, but for the messages of the protocol."""
    found = [member for member in holder.members.values() if member.is_public]
    found = [each for each in found if not (each.is_alias and "_pb2" in each.target_path)]
    return [each for each in found if not each.is_module and not each.name.startswith("_")]


def _docstring(member: Any) -> list[str]:
    return [member.docstring.value] if member.docstring else []


def _member(member: Any) -> Iterator[str]:
    if member.is_function:
        yield f"```python\n{_signature(member)}\n```"
    yield from _docstring(member)
    parts = _public(member) if member.is_class else []
    if parts := [part for part in parts if part.docstring or getattr(part, "annotation", None)]:
        rows = ((f"`{_signature(part)}`", " ".join(_docstring(part))) for part in parts)
        yield table(("Member", "Meaning"), rows)


def _signature(member: Any) -> str:
    if not member.is_function:
        annotation = getattr(member, "annotation", None)
        return f"{member.name}: {annotation}" if annotation else str(member.name)
    words = []
    for parameter in member.parameters:
        if parameter.kind is griffe.ParameterKind.keyword_only and "*" not in words:
            words.append("*")
        if parameter.kind is griffe.ParameterKind.var_positional:
            words.append(f"*{parameter.name}")
        elif parameter.name not in ("self", "cls"):
            default = "" if parameter.default is None else f"={parameter.default}"
            words.append(f"{parameter.name}{default}")
    return f"{member.name}({', '.join(words)}) -> {member.returns}"


def pages() -> Mapping[Path, str]:
    loader = griffe.GriffeLoader(search_paths=[ROOT, ROOT / "clients" / "python"])
    for package in ("croupier_bot", "referee", "tournaments"):
        loader.load(package)
    parts = {"commands": commands_page(), "files": files_page(), "limits": limits_page()}
    parts |= {name: python_page(*page, loader) for name, page in PYTHON_PAGES.items()}
    folder = ROOT / "docs" / "reference"
    return {folder / f"{n}.md": "\n\n".join([NOTICE, *page]) + "\n" for n, page in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
