"""Every command, by who uses it. A command's module is imported only when it is chosen."""

import re
from importlib import import_module
from inspect import getdoc
from typing import Annotated, Any, ClassVar, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from croupier import __version__
from tournaments.cli.outcome import exit_code


class Item(NamedTuple):
    module: str
    summary: str


_CROUPIER = {
    "For bot authors": {
        "new": Item("author", "write a starter bot"),
        "check": Item("author", "build a bot and test it"),
        "play": Item("play", "seat a bot against house bots, and show its worst game"),
        "compare": Item("play", "find out whether bot A is better than bot B"),
        "review": Item("analysis", "list a bot's costliest decisions"),
        "exploit": Item("exploit", "find how much a best reply would win from a bot"),
        "tune": Item("analysis", "search for a bot's best parameters"),
        "ask": Item("ask", "put a recorded turn or a chosen position to a bot"),
        "submit": Item("entrant", "enter a bot in a contest"),
        "connect": Item("entrant", "play in a contest from this machine"),
        "games": Item("games", "list the games, their options and the house bots"),
    },
    "For game designers": {
        "balance": Item("designer", "set a game's variants side by side"),
    },
    "For hosts": {
        "run": Item("host", "play a tournament and print the standings"),
        "serve": Item("serving", "host a contest: its site, referee and ladder"),
        "contest": Item("", "manage a contest, also while it is being served"),
        "marks": Item("marking", "write a gradebook's CSV file, and a page for each student"),
        "audit": Item("marking", "list pairs of bots that may be copies, or collude"),
        "doctor": Item("machine", "say what this machine can build and enforce"),
        "prepare": Item("machine", "fetch the dependencies that sandboxed builds share"),
    },
    "Results": {
        "standings": Item("results", "print a tournament's ratings"),
        "rate": Item("results", "rate the results in a CSV file, or in ACPC logs"),
        "replay": Item("records", "print one game, as the table saw it"),
        "logs": Item("records", "print what a bot wrote to stdout and stderr"),
        "export": Item(
            "records", "print every game, as JSON lines or poker hand histories, or every turn"
        ),
        "report": Item("records", "write a tournament as web pages that open from disk"),
        "publish": Item("records", "write a tournament as one file that anyone can verify"),
        "verify": Item("records", "check a tournament's deals, moves and places"),
    },
}
_CONTEST = {
    "Entrants": {
        "invite": Item("contest", "add an entrant or a roster, or renew a token, and show it once"),
        "rename": Item("contest", "correct someone's name, or change what the public sees"),
        "remove": Item("contest", "take someone out of the contest and the marks"),
        "revoke": Item("contest", "make an entrant's token useless"),
        "team": Item("contest", "put someone in a team, whose members share a bot"),
        "code": Item("contest", "make a code with which people can enter themselves"),
        "extend": Item("contest", "let one entrant submit until a later time"),
        "disable": Item("contest", "take a bot off the ladder and out of the final"),
        "enable": Item("contest", "put a disabled bot back"),
        "disqualify": Item("contest", "strike an entrant, and rank the others without its games"),
        "entrants": Item("contest", "list the entrants and their bots"),
        "source": Item("contest", "save a submission's zip file"),
    },
    "The contest": {
        "host": Item("contest", "make a new link to the host's pages, and show it once"),
        "times": Item("contest", "set when submissions open and close"),
        "announce": Item("contest", "put some news on the site"),
        "close": Item("contest", "refuse further submissions"),
        "reopen": Item("contest", "take submissions again"),
        "final": Item("contest", "play a round-robin among everyone's own versions"),
        "season": Item("contest", "end this season, and start one with the same people and bots"),
        "backup": Item("contest", "copy the contest, safely, into a new folder"),
    },
}
_EXAMPLES = """\b
Examples:
  croupier new python mybot                write a first bot
  croupier play mybot                      seat it against the house bots
  croupier compare mybot planner           is it better?
  croupier run tournament.toml --out out   play a whole tournament

`croupier COMMAND --help` says more about each command."""

SEVERAL = "BOT..."
"""The metavar of an option that takes every word up to the next option."""
_OPTION = re.compile(r"(?!-\d*\.?\d+$)-[^ =]+(=.*)?", re.DOTALL)
_PLAIN: dict[str, Any] = {
    "rich_markup_mode": None,  # Drawing the help with Rich would double the time that it takes.
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if ctx.resilient_parsing else self._spelled_out(args))

    def _spelled_out(self, words: list[str]) -> list[str]:
        """Take `--against A B`, and a name such as `-two words` or `-1`, as people type them."""
        takers = [p for p in self.params if isinstance(p, TyperOption) and not p.is_flag]
        kinds = {name: option.metavar for option in takers for name in option.opts}
        options, lists, others, left = list[str](), dict[str, list[str]](), list[str](), words[::-1]
        while left and (word := left.pop()) != "--":
            if not _OPTION.fullmatch(word):
                others.append(word)
            elif word in kinds and (not left or left[-1].startswith("--")):
                return [word]  # Typer says what is missing.
            elif kinds.get(word) == SEVERAL:
                lists[word] = [word, left.pop()]
                while left and not _OPTION.fullmatch(left[-1]):
                    lists[word] += word, left.pop()
            else:
                options += (word, left.pop()) if word in kinds else (word,)
        return [*options, *(w for each in lists.values() for w in each), "--", *others, *left[::-1]]

    def invoke(self, ctx: Any) -> int:
        """Run the command, and let an interruption through, since Typer would end it in silence."""
        return exit_code(lambda: TyperCommand.invoke(self, ctx))


class _Menu(TyperGroup):
    sections: ClassVar[dict[str, dict[str, Item]]] = _CROUPIER

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._items = {name: i for each in self.sections.values() for name, i in each.items()}
        for name, item in self._items.items():
            self.add_command(TyperCommand(name, help=item.summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        if name is None:
            return None, None, rest
        module, summary = self._items[name]
        heading = f"{summary[0].upper()}{summary[1:]}."
        if not module:
            return name, _ContestMenu(name=name, help=heading, **_PLAIN), rest
        function = getattr(import_module(f"tournaments.cli.{module}"), name)
        more, _, example = (getdoc(function) or "").partition("Example: ")
        app = typer.Typer(add_completion=False, **_PLAIN)
        app.command(
            name,
            cls=_Command,
            help=f"{heading} {more}",
            epilog=example and f"Example: {ctx.command_path} {name} {example}",
        )(function)
        return name, typer.main.get_command(app), rest

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, items in self.sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), i.summary) for name, i in items.items()])


class _ContestMenu(_Menu):
    sections = _CONTEST


def _show_version(asked: bool) -> None:
    if asked:
        print(f"croupier {__version__}")
        raise typer.Exit


def make_command() -> Any:
    app = typer.Typer(cls=_Menu, epilog=_EXAMPLES, **_PLAIN)

    @app.callback()
    def croupier(
        version: Annotated[
            bool, typer.Option("--version", help="Show the version.", callback=_show_version)
        ] = False,
    ) -> None:
        """A referee and tournament runner for card-playing bots."""

    return typer.main.get_command(app)
