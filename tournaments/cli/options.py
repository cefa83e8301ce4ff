"""Arguments and options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from referee.games import registry
from tournaments.house import HOUSE_BOTS
from tournaments.model.errors import InputError
from tournaments.model.people import tidied

BOT_HELP = "A bot's folder, FOLDER@REVISION, a zip file, a .py file or a house bot."


def completing(choices: Callable[[], Iterable[str]]) -> Callable[[str], list[str]]:
    """Return a function that completes one of these words.

    With nothing to offer, the shell completes a file's name.
    """

    def complete(incomplete: str) -> list[str]:
        return [each for each in choices() if incomplete and each.startswith(incomplete)]

    return complete


def bot_argument(metavar: str) -> Any:
    return Argument(metavar=metavar, help=BOT_HELP, autocompletion=completing(HOUSE_BOTS.keys))


def game_option(**more: Any) -> Any:
    choices = completing(registry.installed)
    return Option(
        "--game", metavar="NAME", autocompletion=choices, callback=_with_files_run, **more
    )


def _with_files_run(typed: Any) -> Any:
    """Put its game's name in place of each game's file."""
    if isinstance(typed, list | tuple):
        return list(map(_with_files_run, typed))
    if not (typed and registry.is_file_name(typed)):
        return typed
    from tournaments.config.rules import game_given

    return game_given(typed).name


def pairs(given: list[str] | None, option: str) -> dict[str, str]:
    for each in given or ():
        if "=" not in each:
            raise InputError(
                f"{option} takes a name and its value, as in NAME=VALUE, not {each!r:.60}"
            )
    return {name.strip(): value for name, _, value in (e.partition("=") for e in given or ())}


def not_both(**given: object) -> None:
    if all(value not in (None, False) for value in given.values()):
        raise InputError(f"{' and '.join(f'--{name}' for name in given)} cannot go together")


def _tidied(typed: str | None) -> str | None:
    return None if typed is None else tidied(typed)


def name_argument(metavar: str, help: str | None = None) -> Any:
    """Return an argument for a person's or a bot's name, which a keyboard may give with its accents
    apart.
    """
    return Argument(metavar=metavar, help=help, callback=_tidied)


def name_option(*names: str, **more: Any) -> Any:
    return Option(*names, callback=_tidied, **more)


Folder = Annotated[Path, Argument(metavar="DIR", help="The tournament's --out folder.")]
Runs = Annotated[
    list[Path],
    Argument(
        metavar="DIR...",
        help="A tournament's --out folder or published file, or several to rate together.",
    ),
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        "-j",
        metavar="N",
        min=1,
        max=1024,
        help="How many bots may think at once.",
        show_default="the number of cores",
    ),
]
Seats = Annotated[int | None, Option(metavar="N", help="How many sit at the table.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="A named set of the game's rules.")]
Rule = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE", help="Set one of the game's options. It can be repeated."),
]
MoveTime = Annotated[
    float, Option(metavar="SECONDS", help="The time that a bot has for each move.")
]
TimeBank = Annotated[
    float,
    Option(
        metavar="SECONDS", help="The time that a bot has for a whole match.", show_default=False
    ),
]
Sandbox = Annotated[
    bool | None,
    Option(
        "--sandbox/--no-sandbox",
        help="Whether to build and play in the sandbox.",
        show_default="only an archive",
    ),
]
NameColumn = Annotated[
    str,
    Option(
        metavar="COLUMN", help="The roster's column of names. Give several with commas between."
    ),
]
IdColumn = Annotated[str, Option(metavar="COLUMN", help="The roster's column of IDs.")]
FamilyFirst = Annotated[bool, Option("--family-first", help="Put family names before given names.")]
TrustedNetwork = Annotated[
    bool, Option("--trusted-network", help="Let tokens cross the network without TLS.")
]
Wait = Annotated[
    bool,
    Option("--wait", help="Wait for you to start the bot, as under a debugger. It has no clock."),
]
Packages = Annotated[
    bool, Option("--packages", help="In the sandbox, fetch packages as a host who allows them.")
]
Replace = Annotated[
    bool, Option("--force", help="Replace what is in --out, if this run cannot resume it.")
]
Force = Annotated[bool, Option("--force", help="Write over files that are in the way.")]
MaxFaults = Annotated[
    int, Option(metavar="N", min=0, help="How many games a bot may forfeit and still be judged.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

Include = Annotated[
    list[str] | None,
    Option(metavar="PATTERN", help="Upload these ignored or hidden files too. It can be repeated."),
]
