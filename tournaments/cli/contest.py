"""The host's `contest` commands."""

import getpass
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tournaments import api
from tournaments.cli import printing
from tournaments.cli.options import Force, Jobs
from tournaments.cli.progress import shown
from tournaments.cli.streams import say, tell
from tournaments.contest import recess
from tournaments.contest.desk import Desk, link
from tournaments.contest.final import final_tournament, note_place, obstacle
from tournaments.contest.keeping import back_up
from tournaments.contest.window import Window
from tournaments.files.roster import read_roster
from tournaments.model import text
from tournaments.model.errors import InputError, suggest
from tournaments.platform.writing import writing_file
from tournaments.processes.process import processors
from tournaments.processes.sandbox import bubblewrap
from tournaments.running import runner
from tournaments.running.progress import Tracker
from tournaments.store.contest import changing, reading

Folder = Annotated[Path, Argument(metavar="DIR", help="The contest's --out folder.")]
Entrant = Annotated[str, Argument(metavar="NAME", help="The entrant.")]
Family = Annotated[str, Argument(metavar="NAME", help="The bot's entrant or name.")]
Time = Annotated[str | None, Option(metavar="TIME", help="With a zone, or none.")]
Url = Annotated[
    str | None, Option("--url", metavar="URL", help="The site's.", show_default="as last served")
]


def _who() -> str:
    with suppress(KeyError, OSError):
        return f"{getpass.getuser()}, on the command line"
    return "the host, on the command line"


@contextmanager
def _desk(folder: Path) -> Iterator[Desk]:
    with changing(folder) as store:
        yield Desk(store, _who())


def _do(folder: Path, act: Callable[[Desk], str]) -> None:
    with _desk(folder) as desk:
        said = act(desk)
    tell(said)


def _url(desk: Desk, given: str | None) -> str:
    return (given or desk.store.fact("url") or "http://THIS-SITE").rstrip("/")


def invite(
    folder: Folder,
    name: Annotated[str | None, Argument(metavar="[NAME]", help="The entrant.")] = None,
    team: Annotated[str, Option(metavar="NAME", help="Their team.", show_default=False)] = "",
    roster: Annotated[
        Path | None, Option("--from", metavar="FILE", help="A roster, as CSV, in place of NAME.")
    ] = None,
    teams: Annotated[
        str | None, Option(metavar="COLUMN", help="The roster's teams.", show_default="Team")
    ] = None,
    renew: Annotated[bool, Option("--renew", help="Also for those who have a token.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="For the links.", show_default="stdout")
    ] = None,
    url: Url = None,
    force: Force = False,
) -> None:
    """Example: club --from roster.csv --out links.csv"""
    if (name is None) == (roster is None):
        raise InputError("give either a NAME, or a roster with --from FILE")
    if roster is None:
        with _desk(folder) as desk:
            token = desk.invite(name or "", team)
        say(f"The token for {name}. It is shown only now, and replaces any earlier one:")
        return print(token)
    people = read_roster(roster, teams)
    with _desk(folder) as desk:  # If they cannot be written, nobody is added.
        links = desk.invite_all(people, _url(desk, url), renew).encode()
        if out:  # An earlier file of links is not replaced, since its tokens are nowhere else.
            with writing_file(out, force=force, private=True) as draft:
                draft.write_bytes(links)
    if not out:
        sys.stdout.buffer.write(links)
    return say(
        f"The roster has {len(people):,}. Each new link is shown only now. Whoever had a token "
        "keeps it, unless --renew is given."
    )


def host(folder: Folder, url: Url = None) -> None:
    """Example: club"""
    _do(folder, lambda desk: link(_url(desk, url), desk.renew_own_token()))


def revoke(folder: Folder, name: Entrant) -> None:
    """Example: club Ana"""
    _do(folder, lambda desk: desk.revoke(name))


def team(
    folder: Folder,
    name: Entrant,
    which: Annotated[str, Argument(metavar="[TEAM]", help="With none, they leave theirs.")] = "",
) -> None:
    """Example: club Ana Aces"""
    _do(folder, lambda desk: desk.team(name, which))


def code(
    folder: Folder, off: Annotated[bool, Option("--off", help="Drop the code.")] = False
) -> None:
    """Example: club"""
    _do(folder, Desk.drop_code if off else Desk.new_code)


def extend(
    folder: Folder,
    name: Entrant,
    until: Annotated[str, Argument(metavar="TIME", help="With a zone, or none.")],
) -> None:
    """Example: club Ana '2027-03-03 17:00 Europe/London'"""
    _do(folder, lambda desk: desk.extend(name, until))


def times(folder: Folder, opens: Time = None, closes: Time = None) -> None:
    """Example: club --closes '2027-03-01 17:00 Europe/London'"""
    _do(folder, lambda desk: desk.times(opens, closes))


def announce(folder: Folder, words: Annotated[str, Argument(metavar="TEXT")]) -> None:
    """Example: club 'The final is on Friday.'"""
    _do(folder, lambda desk: desk.announce(words))


def disable(folder: Folder, name: Family) -> None:
    """Example: club Ana"""
    _do(folder, lambda desk: desk.disable(name))


def enable(folder: Folder, name: Family) -> None:
    """Example: club Ana"""
    _do(folder, lambda desk: desk.enable(name))


def entrants(folder: Folder) -> None:
    """Example: club"""
    with reading(folder) as store:
        own, off = {each.entrant: each.name for each in store.chosen()}, store.disabled()
        people = store.people().values()
        teams = {person.team for person in people}
        rows = [
            (
                person.name + f" (in {person.team})" * bool(person.team),
                "valid" if person.token_hash else "revoked",
                own.get(person.entrant, "none"),
                "disabled" * (person.entrant in off),
            )
            for person in people
            if person.name not in teams
        ]
        print(text.columns([("Entrant", "Token", "Bot", ""), *rows], left=range(4)))
        print(Window.of(store).refusal or "Submissions are open.")


def close(folder: Folder) -> None:
    """Example: club"""
    _do(folder, Desk.close)


def reopen(folder: Folder) -> None:
    """Example: club"""
    _do(folder, Desk.reopen)


def source(
    folder: Folder,
    name: Annotated[str, Argument(metavar="NAME", help="A version.")],
    out: Annotated[Path, Option(metavar="FILE")],
    force: Force = False,
) -> None:
    """Example: club 'Ana v2' --out ana.zip"""
    with reading(folder) as store:
        known = {each.name: each for each in store.submissions()}
        if name not in known:
            raise InputError(f"there is no version {name!r}. {suggest(name, known)}")
        with writing_file(out, force=force, private=True) as draft:
            draft.write_bytes(store.archive_of(known[name]))


def backup(
    folder: Folder, out: Annotated[Path, Option(metavar="DIR")], force: Force = False
) -> None:
    """Example: club --out saved"""
    held = ", ".join(["its store", *back_up(folder, out, force)])
    tell(
        f"{out} now holds the whole contest: {held}. To restore it, serve with that "
        "--out. The folders of any bots that its file names are yours to copy."
    )


def final(
    folder: Folder,
    out: Annotated[Path | None, Option(metavar="DIR", show_default="DIR/final")] = None,
    rounds: Annotated[int | None, Option(metavar="N", min=1, show_default="the file's")] = None,
    balanced: Annotated[
        bool, Option("--balanced", help="For a field too large for all groups.")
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
    with recess.call(folder, say):
        tournament = final_tournament(
            folder, rounds, None if to_suit else balanced, with_house, say
        )
        note_place(folder, out, who or _who())
        with shown() as progress:
            runner.host(tournament, out, runner.Options(jobs or processors()), Tracker(progress))
    printing.print_standings(api.standings(out), out)
    printing.print_notes(out)
