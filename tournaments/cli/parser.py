"""Every command and option. It imports little, so that `--help` is quick."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from croupier import __version__
from tournaments.processes.toolchains import LANGUAGES

Parser = argparse.ArgumentParser
Number = TypeVar("Number", int, float)

_BOT = "a bot's folder, a zip of one, a .py file or a house bot"
_EXAMPLES = """\
examples:
  croupier new python mybot                  write a first bot
  croupier play mybot                        seat it against the house bots
  croupier compare mybot planner             is it better?
  croupier run tournament.toml --out out     play a whole tournament

`croupier COMMAND --help` says more about each command."""


def _between(kind: type[Number], low: float, high: float) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if low <= (value := kind(text)) <= high:
                return value
        except ValueError:
            pass
        sort = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not {sort} from {low:,} to {high:,}")

    return parse


def _url(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#]+/?", text):
        raise argparse.ArgumentTypeError(f"{text[:60]!r} is not like https://club.example")
    return text.rstrip("/")


_COUNT = _between(int, 1, 10**12)


class _Commands:
    def __init__(self, parent: Parser, prefix: str = "") -> None:
        self._prefix = prefix
        self._all: Any = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(self, name: str, module: str, summary: str, example: str, more: str = "") -> Parser:
        parser: Parser = self._all.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.\n{more}",
            epilog=f"example:\n  croupier {self._prefix}{name} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        parser.set_defaults(handler=f"{module}:{name}")
        return parser


def make_parser() -> Parser:
    parser = Parser(
        prog="croupier",
        description="A referee and tournament runner for card-playing bots.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"croupier {__version__}")
    commands = _Commands(parser)
    for add in (_authors, _tournaments, _results, _records, _contests, _machine):
        add(commands)
    return parser


def _folder(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the tournament's --out folder")


def _jobs(parser: Parser) -> None:
    help_text = "how many bots may think at once (default: the number of cores)"
    parser.add_argument("--jobs", "-j", metavar="N", type=_between(int, 1, 1024), help=help_text)


def _clock(parser: Parser) -> None:
    seconds = _between(float, 0.001, 3600)
    parser.add_argument(
        "--move-time", metavar="SECONDS", type=seconds, default=1.0, help="default: 1"
    )
    parser.add_argument("--sandbox", action="store_true", help="build and play in the sandbox")


def _casual(parser: Parser, seats: str) -> None:
    add = parser.add_argument
    add("--game", default="thirteen", type=str.lower, help="default: thirteen")
    add("--seats", metavar="N", type=_COUNT, help=f"default: {seats}")
    add("--preset", type=str.lower, help="a set of rule options (see `croupier games`)")
    add("--seed", metavar="TEXT", help="makes the run repeatable")
    add("--out", metavar="DIR", type=Path, help="keep the games here (default: a cache folder)")
    _clock(parser)
    _jobs(parser)


def _authors(commands: _Commands) -> None:
    new = commands.add("new", "author", "write a starter bot", "python mybot")
    new.add_argument("language", type=str.lower, choices=LANGUAGES)
    new.add_argument("folder", metavar="DIR", type=Path, help="a new folder")

    check = commands.add(
        "check", "author", "build a bot and test it", "mybot", "Exit 0 if it is sound."
    )
    check.add_argument("bot", metavar="BOT", help=_BOT)
    check.add_argument(
        "--game", action="append", type=str.lower, help="default: thirteen and ledge"
    )
    _clock(check)

    play = commands.add(
        "play", "casual", "seat a bot against house bots, and show its worst game", "mybot"
    )
    play.add_argument("bot", metavar="BOT", help=_BOT)
    play.add_argument("--against", metavar="BOT", nargs="+", help="default: planner shedder random")
    play.add_argument(
        "--rounds", metavar="N", type=_between(int, 1, 100_000), default=24, help="default: 24"
    )
    play.add_argument("--wait", action="store_true", help="you start the bot, and it has no clock")
    _casual(play, "4")

    more = "Exit 0 for better, 1 for not better, and 3 if the budget runs out."
    compare = commands.add(
        "compare", "casual", "find out whether bot A is better than bot B", "new old", more
    )
    add, elo, rate = compare.add_argument, _between(float, -1000, 1000), _between(float, 1e-6, 0.49)
    add("a", metavar="A", help=_BOT)
    add("b", metavar="B", help=_BOT)
    add(
        "--elo0",
        metavar="ELO",
        type=elo,
        default=0.0,
        help="a lead that is not better (default: 0)",
    )
    add("--elo1", metavar="ELO", type=elo, default=20.0, help="a lead that is better (default: 20)")
    add(
        "--alpha",
        metavar="P",
        type=rate,
        default=0.05,
        help="chance of a false better (default: 0.05)",
    )
    add(
        "--beta",
        metavar="P",
        type=rate,
        default=0.05,
        help="chance of a false not better (default: 0.05)",
    )
    add(
        "--max-games",
        metavar="N",
        type=_between(int, 1, 10**7),
        default=40_000,
        help="default: 40000",
    )
    add(
        "--others",
        metavar="BOT",
        default="planner",
        help="who takes any other seats (default: planner)",
    )
    _casual(compare, "2")

    ask = commands.add("ask", "author", "put a recorded turn to a bot again", "mybot out 12 3 17")
    ask.add_argument("bot", metavar="BOT", help=_BOT)
    _folder(ask)
    ask.add_argument("match", metavar="MATCH", type=_COUNT)
    ask.add_argument("number", metavar="GAME", type=_COUNT)
    ask.add_argument("move", metavar="MOVE", type=_COUNT, help="its number in `croupier replay`")
    ask.add_argument("--wait", action="store_true", help="you start the bot, and it has no clock")
    ask.add_argument(
        "--json", action="store_true", help="only print the turn, as a stdio bot reads it"
    )


def _tournaments(commands: _Commands) -> None:
    more = (
        "Run it again to resume. Exit 0 even if bots faulted, and 2 for input that it cannot use."
    )
    run = commands.add(
        "run",
        "host",
        "play a tournament and print the standings",
        "examples/thirteen.toml --out out",
        more,
    )
    add = run.add_argument
    add("file", metavar="FILE", type=Path, help="a tournament file")
    add("--out", metavar="DIR", type=Path, help="where the games are stored")
    _jobs(run)
    add("--dry-run", action="store_true", help="only say how many games the file means")
    add(
        "--max-games",
        metavar="N",
        type=_COUNT,
        help="refuse a larger schedule (default: ten million)",
    )
    add(
        "--referees",
        metavar="N",
        type=_between(int, 1, 256),
        help="referee processes (default: one for every two jobs)",
    )
    add(
        "--listen",
        metavar="ADDRESS",
        default="127.0.0.1:0",
        help="host:port or unix:PATH (default: loopback)",
    )
    add("--cluster", metavar="ADDRESS", help="play on the workers of this Dask scheduler")
    commands.add(
        "games", "machine", "list the installed games, their options and the house bots", ""
    )


def _rating_options(parser: Parser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--csv", action="store_true", help="print CSV")
    parser.add_argument(
        "--details",
        action="store_true",
        help="always include every pair's score, and results by seat",
    )
    parser.add_argument("--anchor", metavar="BOT=ELO", help="pin one bot's rating")
    parser.add_argument("--plot", metavar="FILE", type=Path, help="draw the ratings (.svg or .png)")


def _results(commands: _Commands) -> None:
    standings = commands.add(
        "standings", "results", "print a tournament's ratings", "out --plot elo.svg"
    )
    _folder(standings)
    _rating_options(standings)
    more = "It needs the columns player1,player2,result or game,player,place."
    rate = commands.add(
        "rate", "results", "rate the results in a CSV file", "results.csv --json", more
    )
    rate.add_argument("file", metavar="FILE", type=Path)
    _rating_options(rate)


def _records(commands: _Commands) -> None:
    replay = commands.add(
        "replay", "records", "print one game, as the table saw it", "out 12 3 --seat 0"
    )
    _folder(replay)
    replay.add_argument(
        "match", metavar="MATCH", type=_COUNT, nargs="?", default=1, help="default: 1"
    )
    replay.add_argument(
        "number", metavar="GAME", type=_COUNT, nargs="?", default=1, help="default: 1"
    )
    view = replay.add_mutually_exclusive_group()
    view.add_argument("--seat", metavar="SEAT", help="as one seat saw it: its number or its bot")
    view.add_argument("--all", action="store_true", help="with every hand shown")

    logs = commands.add(
        "logs", "records", "print what a bot wrote to stdout and stderr", "out mybot"
    )
    _folder(logs)
    logs.add_argument("bot", metavar="BOT")
    _folder(
        commands.add(
            "export", "records", "print one line of JSON for each game", "out > games.jsonl"
        )
    )

    publish = commands.add(
        "publish",
        "records",
        "write a finished tournament as one file that anyone can verify",
        "out --out cup.jsonl.gz",
    )
    _folder(publish)
    publish.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="compressed if it ends in .gz"
    )
    more = (
        "Exit 0 if every deal follows from the secret and every record from the rules, otherwise 1."
    )
    verify = commands.add(
        "verify", "records", "check a tournament's deals, moves and places", "out", more
    )
    verify.add_argument(
        "place", metavar="DIR_OR_FILE", type=Path, help="a tournament's folder or published file"
    )
    verify.add_argument(
        "--commitment",
        metavar="HASH",
        action="append",
        help="as announced before play; repeat it for an extended tournament",
    )
    verify.add_argument("--fingerprint", metavar="HASH", help="as announced after play")


def _contests(commands: _Commands) -> None:
    example = "examples/contest.toml --out club"
    serve = commands.add(
        "serve", "contest", "host a contest: its site, referee and ladder", example
    )
    add, port = serve.add_argument, _between(int, 0, 65535)
    add("file", metavar="FILE", type=Path, help="a tournament file, whose bots seed the ladder")
    add("--out", metavar="DIR", type=Path, required=True, help="where the contest is stored")
    add("--host", metavar="ADDRESS", default="127.0.0.1", help="default: loopback")
    add("--port", metavar="N", type=port, default=8000, help="default: 8000")
    add("--bots-port", metavar="N", type=port, default=0, help="for remote bots (default: any)")
    add("--tls-cert", metavar="FILE", type=Path, help="a PEM certificate, for both ports")
    add("--tls-key", metavar="FILE", type=Path, help="its private key")
    add("--behind-proxy", action="store_true", help="trust X-Forwarded-For, -Host and -Proto")
    add("--public-url", metavar="URL", type=_url, help="the site's address, as entrants know it")
    _jobs(serve)

    for name, summary in (
        ("submit", "enter a bot in a contest"),
        ("connect", "play in a contest from this machine"),
    ):
        more = "Your entrant's token must be in the environment variable CROUPIER_TOKEN."
        entrant = commands.add(name, "entrant", summary, "mybot --to https://club.example", more)
        entrant.add_argument("bot", metavar="DIR", help="the bot's folder")
        entrant.add_argument("--to", metavar="URL", required=True, help="the contest's address")
        entrant.add_argument("--ca", metavar="FILE", type=Path, help="a certificate to trust")

    more = "Each works while the contest is being served."
    group = commands.add("contest", "contest", "manage a contest", "invite club Ana", more)
    actions = _Commands(group, "contest ")

    def action(name: str, summary: str, example: str = "", subject: str = "") -> Parser:
        parser = actions.add(name, "contest", summary, f"club {example}")
        _folder(parser)
        if subject:
            parser.add_argument("name", metavar="NAME", help=subject)
        return parser

    action("invite", "add an entrant, or renew their token, and show it once", "Ana", "the entrant")
    action("revoke", "make an entrant's token useless", "Ana", "the entrant")
    action(
        "disable", "take a bot off the ladder and out of the final", "Ana", "its entrant or name"
    )
    action("enable", "put a disabled bot back", "Ana", "its entrant or name")
    action("entrants", "list the entrants and their bots")
    action("close", "refuse further submissions")
    action("reopen", "take submissions again")
    source = action("source", "save a submission's zip file", "'Ana v2' --out ana.zip", "a version")
    source.add_argument("--out", metavar="FILE", type=Path, required=True)
    backup = action("backup", "copy the contest, safely, into a new folder", "--out saved")
    backup.add_argument("--out", metavar="DIR", type=Path, required=True)
    final = action("final", "play a round-robin among everyone's latest bots", "--rounds 20")
    final.add_argument("--out", metavar="DIR", type=Path, help="default: DIR/final")
    final.add_argument("--rounds", metavar="N", type=_COUNT, help="default: the file's")
    final.add_argument(
        "--balanced", action="store_true", help="for a field too large for all groups"
    )
    final.add_argument("--with-house", action="store_true", help="include the file's own bots")
    _jobs(final)

    summary = "write a finished tournament as web pages that open from disk"
    report = commands.add("report", "records", summary, "out --out site")
    _folder(report)
    report.add_argument("--out", metavar="SITE", type=Path, required=True, help="a new folder")
    replays = _between(int, 0, 10_000)
    report.add_argument("--replays", metavar="N", type=replays, default=12, help="default: 12")


def _machine(commands: _Commands) -> None:
    commands.add("doctor", "machine", "say what this machine can build and enforce", "")
    prepare = commands.add(
        "prepare", "machine", "fetch the dependencies that sandboxed builds share", "go rust"
    )
    prepare.add_argument(
        "languages",
        metavar="LANGUAGE",
        nargs="*",
        type=str.lower,
        help="default: all that are installed",
    )
