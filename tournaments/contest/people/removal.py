"""Erases a person from a contest: from today's season, the earlier ones and their finals."""

import re
import shutil
from pathlib import Path

from tournaments.contest.finals.results import places_of_finals
from tournaments.contest.ladder import pausing
from tournaments.contest.people.entrants import PublicNames
from tournaments.contest.submissions.uploads import workspace
from tournaments.contest.unrated.private_matches import place_of
from tournaments.model.errors import InputError
from tournaments.model.people import VERSION, ids_in
from tournaments.platform.locks import locked
from tournaments.store import database
from tournaments.store.contest import SEASONS, ContestStore, changing
from tournaments.store.contest.people import Person
from tournaments.store.database import FILE_NAME
from tournaments.store.editor import Editor


def erase(store: ContestStore, person: Person) -> str:
    """Erase their names, details and source, and return the name that their games now have.

    A team goes with its last member.
    """
    folder = store.path.parent
    if pausing.is_requested(folder):
        raise InputError("a final is being played. Remove them when it is over.")
    anonymous = PublicNames(store).anonymous(person)
    _erase_files(store, person)
    _erase_from_season(store, person, anonymous)
    for path in folder.glob(f"{SEASONS}/*/{FILE_NAME}"):
        with changing(path) as season:
            if then := season.people.all(removed_too=True).get(person.id):
                _erase_from_season(season, then, anonymous)
    if (team := store.people.get(person.team or "")) and not store.people.members(team.id):
        erase(store, team)
    return anonymous


def _erase_files(store: ContestStore, person: Person) -> None:
    folder = store.path.parent
    for match in store.private_matches.all(person.id):
        shutil.rmtree(place_of(folder, match.id), ignore_errors=True)
    with locked(folder) as nobody_serves:  # A server discards a build once it has stopped playing.
        for submission in store.submissions.all(person.id) if nobody_serves else ():
            shutil.rmtree(workspace(folder, submission), ignore_errors=True)


def _erase_from_season(store: ContestStore, person: Person, anonymous: str) -> None:
    others = (each for each in store.people.all().values() if each.id != person.id)
    kept = {name for each in others for name in (each.name, each.display)}
    known = {f"{person.name} ({each})" for each in (person.id, *ids_in(person.columns).values())}
    known |= {person.name, person.display, store.facts.nicknames.get(person.id, person.name)}
    # The longest come first, so that `Ana Lopez` is not taken for `Ana`.
    names = "|".join(map(re.escape, sorted(known | kept, key=len, reverse=True)))
    pattern, theirs = re.compile(rf"(?<!\w)({names})(?!\w)"), known - kept
    store.actions.reword(
        lambda text: pattern.sub(lambda m: anonymous if m[0] in theirs else m[0], text)
    )
    store.facts.nicknames = {k: name for k, name in store.facts.nicknames.items() if k != person.id}
    store.submissions.erase(person.id)
    store.people.remove(person, anonymous)
    _erase_output(store, person)
    for place in places_of_finals(store):
        with database.transaction(path := Path(place, FILE_NAME), write=True) as connection:
            _erase_output(Editor(path, connection), person)


def _erase_output(store: Editor, person: Person) -> None:
    """What a bot has printed can quote its source."""
    for bot, name in store.names().items():
        if name != person.id and VERSION.sub("", name) == person.id:
            store.erase_output(bot)
