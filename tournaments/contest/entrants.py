"""Who may enter, and how they prove it."""

import re
import secrets
import unicodedata
from collections.abc import Iterable

from referee.service.server import token_hash
from tournaments.files.bots import name_problem
from tournaments.model.errors import InputError, suggest
from tournaments.model.text import as_seen
from tournaments.store.contest import ContestStore
from tournaments.store.contest.people import Person

MAX_ENTRANTS = 1_000
MAX_PEOPLE = 5_000
MAX_NAME = 60
_SUFFIX = re.compile(r" (v\d+|\(remote\))$")


def remote_name(entrant: str) -> str:
    return f"{entrant} (remote)"


def new_token() -> tuple[str, str]:
    """And its hash."""
    return (token := secrets.token_hex(20)), token_hash(token)


def tidied(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def find(store: ContestStore, name: str) -> Person:
    if not (person := store.person(tidied(name))):
        raise InputError(f"there is no entrant {name!r}. {suggest(name, store.people())}")
    return person


def add(store: ContestStore, names: Iterable[str]) -> None:
    """Those that are not there yet."""
    known = store.people()
    bots = (_SUFFIX.sub("", bot) for bot in store.names().values())
    taken = {as_seen(other).casefold(): other for other in (*bots, *known)}
    for name in (name for name in dict.fromkeys(names) if name not in known):
        if problem := name_problem(name):
            raise InputError(problem)
        if len(name) > MAX_NAME or _SUFFIX.search(as_seen(name)):
            rule = f"a name has at most {MAX_NAME} characters, and cannot end like a version"
            raise InputError(f"{name!r:.80}: {rule}")
        if other := taken.get(key := as_seen(name).casefold()):
            raise InputError(f"the name {other!r} is taken. Choose another.")
        taken[key] = name
        store.add_person(name)


def check_size(store: ContestStore) -> None:
    people = store.people().values()
    if len(people) > MAX_PEOPLE or sum(not person.team for person in people) > MAX_ENTRANTS:
        raise InputError(
            f"a contest has at most {MAX_ENTRANTS:,} entrants and {MAX_PEOPLE:,} people"
        )


def give_token(store: ContestStore, name: str) -> str:
    """It replaces any earlier one."""
    if store.members(name):
        raise InputError(f"{name!r} is a team. Its members have tokens of their own.")
    token, hashed = new_token()
    store.set_token(name, hashed)
    return token


def put_in_team(store: ContestStore, name: str, team: str) -> None:
    """The team must have been added. With none, they enter alone again."""
    if team:
        joined = find(store, team)
        if joined.team or joined.token_hash or name == team:
            raise InputError(f"{team!r} is a person. Give the team a name of its own.")
        if store.members(name):
            raise InputError(f"{name!r} is a team, and cannot join another.")
        if store.submissions(name):
            raise InputError(f"{name} has a bot of their own already, and so cannot join a team.")
    store.set_team(name, team or None)


def family_of(store: ContestStore, name: str) -> str:
    """`name` is a family, one of its versions, or a member of its team."""
    names = store.names()
    known = {names[bot]: family for bot, family in store.families().items()}
    known |= {person.name: person.entrant for person in store.people().values()}
    if name not in known:
        raise InputError(f"there is no bot or entrant {name!r}. {suggest(name, known)}")
    return known[name]
