"""The host's `contest` commands."""

import getpass
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from tournaments.bots.sandbox import bubblewrap
from tournaments.cli import printing
from tournaments.cli.options import FamilyFirst, Force, IdColumn, Jobs, NameColumn, name_argument
from tournaments.cli.progress import shown
from tournaments.cli.streams import say, tell
from tournaments.config.roster import Layout, read_roster
from tournaments.contest import seasons
from tournaments.contest.backups import back_up
from tournaments.contest.finals.results import Result
from tournaments.contest.finals.tournament import final_tournament, note_place, obstacle
from tournaments.contest.folder import SAVED_FILE
from tournaments.contest.host_actions import HostActions, link
from tournaments.contest.ladder import pausing
from tournaments.contest.people import roster_import
from tournaments.contest.people.entrants import find
from tournaments.contest.submissions.deadlines import Deadlines
from tournaments.execution import runner
from tournaments.execution.choosing import Options
from tournaments.execution.progress import ProgressTracker
from tournaments.model import text
from tournaments.model.errors import InputError, suggest
from tournaments.platform.resources import processors
from tournaments.platform.writing import writing_file
from tournaments.store.contest import SEASONS, changing, reading
from tournaments.store.naming import display_names_of_season

Folder = Annotated[Path, Argument(metavar="DIR", help="The contest's --out folder.")]
Entrant = Annotated[str, name_argument("NAME", "The entrant.")]
Family = Annotated[str, name_argument("NAME", "The bot's entrant or name.")]
Time = Annotated[str | None, Option(metavar="TIME", help="A time with its zone, or the word none.")]
Url = Annotated[
    str | None,
    Option("--url", metavar="URL", help="The site's address.", show_default="as last served"),
]


def _who() -> str:
    with suppress(KeyError, OSError):
        return f"{getpass.getuser()}, on the command line"
    return "the host, on the command line"


@contextmanager
def _actions(folder: Path) -> Iterator[HostActions]:
    with changing(folder) as store:
        yield HostActions(store, _who())


def _do(folder: Path, act: Callable[[HostActions], str]) -> None:
    with _actions(folder) as actions:
        said = act(actions)
    tell(said)


def _url(actions: HostActions, given: str | None) -> str:
    return (given or actions.store.facts.url or "http://THIS-SITE").rstrip("/")


def invite(
    folder: Folder,
    name: Annotated[str | None, name_argument("[NAME]", "The entrant.")] = None,
    team: Annotated[str, Option(metavar="NAME", help="Their team.", show_default=False)] = "",
    display: Annotated[
        str,
        Option(metavar="NAME", help="What the public sees.", show_default="such as Entrant 4821"),
    ] = "",
    roster: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="A CSV or Excel roster, in place of NAME."),
    ] = None,
    teams: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The roster's column of teams.", show_default="Team"),
    ] = None,
    name_column: NameColumn = "",
    id_column: IdColumn = "",
    family_first: FamilyFirst = False,
    renew: Annotated[
        bool, Option("--renew", help="Replace the tokens of those who have one.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only show what the roster would change.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="The file to write the sign-in links to.", show_default="stdout"
        ),
    ] = None,
    url: Url = None,
    force: Force = False,
) -> None:
    """It shows what a roster will change, and at a terminal asks before it does so.

    Example: club --from roster.csv --out links.csv
    """
    if (name is None) == (roster is None) or (dry_run and not roster):
        raise InputError("give either a NAME, or a roster with --from FILE")
    if roster is None:
        with _actions(folder) as actions:
            token = (
                actions.renew(name or "") if renew else actions.invite(name or "", team, display)
            )
        replaces = ", and replaces the last" if renew else ""
        say(f"The token for {name}. It is shown only now{replaces}:")
        return print(token)
    people = read_roster(roster, Layout(name_column, id_column, teams or "", family_first))
    with reading(folder) as store:
        found = roster_import.preview(store, people)
    (tell if dry_run else say)("\n".join([*found.changes, *found.twins, found.summary]))
    at_a_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if dry_run or (at_a_terminal and found.changes and not confirm("Go ahead?", err=True)):
        return say("Nothing has been changed.")
    with _actions(folder) as actions:  # If they cannot be written, nobody is added.
        links = actions.invite_all(people, _url(actions, url), renew).encode()
        if out:  # An earlier file of links is not replaced, since its tokens are nowhere else.
            with writing_file(out, force=force, private=True) as draft:
                draft.write_bytes(links)
    if not out:
        sys.stdout.buffer.write(links)
    return say(
        "Each new link is shown only now. Whoever had a token keeps it, unless --renew is given."
    )


def rename(
    folder: Folder,
    name: Entrant,
    new: Annotated[str, name_argument("NEW", "Their new name.")],
    display: Annotated[
        bool, Option("--display", help="Change only the name that the public sees.")
    ] = False,
) -> None:
    """Example: club 'Sam Le' 'Sam Lee'"""
    _do(folder, lambda actions: actions.rename(name, new, display))


def remove(folder: Folder, name: Entrant) -> None:
    """Example: club Ana"""
    _do(folder, lambda actions: actions.remove(name))


def disqualify(
    folder: Folder,
    name: Entrant,
    reason: Annotated[
        str, Option(metavar="TEXT", help="The reason, which everyone will see.", show_default=False)
    ] = "",
    undo: Annotated[bool, Option("--undo", help="Take it back.")] = False,
) -> None:
    """Example: club Ana --reason 'It is a copy of another bot.'"""
    _do(
        folder,
        lambda actions: actions.reinstate(name) if undo else actions.disqualify(name, reason),
    )


def season(
    folder: Folder,
    file: Annotated[Path, Argument(metavar="FILE", help="The new season's contest file.")],
) -> None:
    """It keeps the people, their sign-ins and their bots, and resets the ratings.

    Example: club spring.toml
    """
    number = seasons.change_season(folder, _who(), file)
    command = shlex.join(["croupier", "serve", str(file), "--out", str(folder)])
    tell(
        f"Season {number} has begun, and the last is kept in {folder / SEASONS / str(number - 1)}. "
        f"From now on, serve it with: {command}"
    )


def host(folder: Folder, url: Url = None) -> None:
    """Example: club"""
    _do(folder, lambda actions: link(_url(actions, url), actions.renew_own_token()))


def revoke(folder: Folder, name: Entrant) -> None:
    """Example: club Ana"""
    _do(folder, lambda actions: actions.revoke(name))


def team(
    folder: Folder,
    name: Entrant,
    which: Annotated[
        str, name_argument("[TEAM]", "The team. Without it, they leave their team.")
    ] = "",
) -> None:
    """Example: club Ana Aces"""
    _do(folder, lambda actions: actions.team(name, which))


def code(
    folder: Folder, off: Annotated[bool, Option("--off", help="Withdraw the code.")] = False
) -> None:
    """Example: club"""
    _do(folder, HostActions.drop_code if off else HostActions.new_code)


def extend(
    folder: Folder,
    name: Entrant,
    until: Annotated[str, Argument(metavar="TIME", help="A time with its zone, or the word none.")],
) -> None:
    """Example: club Ana '2027-03-03 17:00 Europe/London'"""
    _do(folder, lambda actions: actions.extend(name, until))


def times(folder: Folder, opens: Time = None, closes: Time = None) -> None:
    """Example: club --closes '2027-03-01 17:00 Europe/London'"""
    _do(folder, lambda actions: actions.times(opens, closes))


def announce(
    folder: Folder, words: Annotated[str, Argument(metavar="TEXT", help="The news.")]
) -> None:
    """Example: club 'The final is on Friday.'"""
    _do(folder, lambda actions: actions.announce(words))


def disable(folder: Folder, name: Family) -> None:
    """Example: club Ana"""
    _do(folder, lambda actions: actions.disable(name))


def enable(folder: Folder, name: Family) -> None:
    """Example: club Ana"""
    _do(folder, lambda actions: actions.enable(name))


def entrants(folder: Folder) -> None:
    """Example: club"""
    with reading(folder) as store:
        own, off = (
            {each.entrant: each.version for each in store.submissions.chosen()},
            store.ladder.disabled(),
        )
        people, labels, struck = store.people.all(), store.people.labels(), store.people.struck()
        rows = [
            (
                labels[person.id] + (f" (in {labels[person.team]})" if person.team else ""),
                "valid" if person.token_hash else "revoked",
                f"{labels[person.entrant]} v{own[person.entrant]}"
                if person.entrant in own
                else "none",
                people[person.entrant].display,
                person.id,
                "disqualified"
                if person.entrant in struck
                else "disabled"
                if person.entrant in off
                else "",
            )
            for person in people.values()
            if not person.is_team
        ]
        heading = ("Entrant", "Token", "Bot", "Shown as", "Id", "")
        print(text.columns([heading, *rows], left=range(6)))
        print(Deadlines.of(store).refusal or "Submissions are open.")


def close(folder: Folder) -> None:
    """Example: club"""
    _do(folder, HostActions.close)


def reopen(folder: Folder) -> None:
    """Example: club"""
    _do(folder, HostActions.reopen)


def source(
    folder: Folder,
    name: Annotated[str, name_argument("NAME", "A version, such as 'Ana v2'.")],
    out: Annotated[Path, Option(metavar="FILE", help="The zip file to write.")],
    force: Force = False,
) -> None:
    """Example: club 'Ana v2' --out ana.zip"""
    with reading(folder) as store:
        who, _, version = name.rpartition(" v")
        if not (who and version.isdecimal()):
            raise InputError(f"name an entrant and a version, such as 'Ana v2', and not {name!r}")
        own = store.submissions.all(find(store, who).entrant)
        known = {f"{who} v{each.version}": each for each in own}
        if name not in known:
            raise InputError(f"there is no version {name!r}. {suggest(name, known)}")
        with writing_file(out, force=force, private=True) as draft:
            draft.write_bytes(store.submissions.archive_of(known[name]))


def backup(
    folder: Folder,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the copy.")],
    force: Force = False,
) -> None:
    """Example: club --out saved"""
    copied, lacking = back_up(folder, out, force)
    tell(f"{out} now holds the contest: {', '.join(['its store', *copied])}.")
    if lacking:
        tell(f"It lacks {', '.join(lacking)}, which you must copy yourself.")
    file, place = shlex.quote(str(out / SAVED_FILE)), shlex.quote(str(out))
    tell(f"To restore it: croupier serve {file} --out {place}")


def final(
    folder: Folder,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where its games are stored.", show_default="DIR/final"),
    ] = None,
    rounds: Annotated[
        int | None, Option(metavar="N", min=1, help="How many rounds.", show_default="the file's")
    ] = None,
    balanced: Annotated[
        bool, Option("--balanced", help="Use a balanced schedule, for a large field.")
    ] = False,
    with_house: Annotated[
        bool, Option("--with-house", help="Include the file's own bots.")
    ] = False,
    jobs: Jobs = None,
    to_suit: Annotated[bool, Option("--to-suit", hidden=True)] = False,
    who: Annotated[str, Option(hidden=True)] = "",
) -> None:
    """Example: club --rounds 20"""
    out = out or folder / "final"
    with reading(folder) as store:
        if found := obstacle(store):
            raise InputError(f"{found.reason} {found.advice}".rstrip())
    bubblewrap.require()
    with pausing.paused(folder, say):
        tournament = final_tournament(
            folder, rounds, None if to_suit else balanced, with_house, say
        )
        note_place(folder, out, who or _who())
        with shown() as progress:
            options, tracker = Options(jobs or processors()), ProgressTracker(progress)
            runner.run_and_announce(tournament, out, options, tracker)
    printing.print_standings(out)
    printing.print_notes(out)
    result = Result.of_final(out, display_names_of_season(folder, public=False))
    tell(f"\n{result.headline} {result.remark}".rstrip())
