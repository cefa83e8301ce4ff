"""Who may enter, what they are called, and how they prove who they are."""

import secrets
from collections.abc import Iterable

from referee.service.server import token_hash
from tournaments.config.bots import name_problem
from tournaments.model.errors import InputError, suggest
from tournaments.model.people import VERSION, ids_in, tidied
from tournaments.model.text import as_seen
from tournaments.store.contest import ContestStore
from tournaments.store.contest.people import Kind, Person

MAX_ENTRANTS = 1_000
MAX_PEOPLE = 5_000
MAX_NAME = 60
BY_ID = "id:"
"""With this before it, an id names one person whatever anyone is called."""


def new_token() -> tuple[str, str]:
    """Return a new token and its hash."""
    return (token := secrets.token_hex(20)), token_hash(token)


def folded(name: str) -> str:
    return as_seen(name).casefold()


def called(store: ContestStore, typed: str, removed_too: bool = False) -> list[Person]:
    """Everyone who has this as their name, their display name or one of their roster's IDs."""
    people, labels, wanted = store.people.all(removed_too), store.people.labels(), folded(typed)
    if typed.startswith(BY_ID):
        return list(filter(None, [people.get(typed.removeprefix(BY_ID))]))

    def names(person: Person) -> Iterable[str]:
        return map(
            folded,
            (person.name, person.display, labels[person.id], *ids_in(person.columns).values()),
        )

    return [person for person in people.values() if wanted in names(person)]


def find(store: ContestStore, typed: str, removed_too: bool = False) -> Person:
    """Return the one person or team that the host means."""
    found = called(store, typed) or called(store, BY_ID + typed)
    found = found or (called(store, typed, removed_too=True) if removed_too else [])
    if len(found) > 1:
        labels = store.people.labels()
        either = "; ".join(f"'{BY_ID}{each.id}' for {labels[each.id]}" for each in found[:10])
        raise InputError(f"{typed!r} could be {len(found)} people. Write {either}.")
    if not found:
        names = (person.name for person in store.people.all().values())
        raise InputError(f"there is no entrant {typed!r}. {suggest(typed, names)}")
    return found[0]


def check_name(name: str) -> None:
    if problem := name_problem(name):
        raise InputError(problem)
    if len(name) > MAX_NAME or VERSION.search(as_seen(name)) or name.startswith(BY_ID):
        rule = f"a name has at most {MAX_NAME} characters, and cannot look like a version or an id"
        raise InputError(f"{name!r:.80}: {rule}")


class PublicNames:
    """The ids, display names and bots of a contest. No two may look alike."""

    def __init__(self, store: ContestStore) -> None:
        self._store = store
        self._owners = {folded(VERSION.sub("", bot)): "" for bot in store.names().values()}
        for person in store.people.all(removed_too=True).values():
            self._owners |= dict.fromkeys(map(folded, (person.id, person.display)), person.id)

    def is_free(self, name: str, owner: str | None = None) -> bool:
        """Say whether the name is nobody's, or else is `owner`'s."""
        return self._owners.get(folded(name), owner) == owner

    def take(self, name: str, owner: str | None = None) -> None:
        check_name(name)
        if not self.is_free(name, owner):
            raise InputError(f"the name {name!r} is taken. Choose another.")
        self._owners[folded(name)] = owner or name

    def add(self, name: str, kind: Kind, display: str = "") -> Person:
        """Enter someone under a neutral id, which is their display name unless one is given."""
        check_name(name)
        self.take(key := self._neutral("Team" if kind == "team" else "Entrant"))
        if display:
            self.take(display, key)
        self._store.people.add(person := Person(key, name, display or key, kind))
        return person

    def anonymous(self, person: Person) -> str:
        """Return a name for someone who is removed. It is new, so that old pages do not give it."""
        return self._neutral("Former team" if person.is_team else "Former entrant")

    def _neutral(self, word: str) -> str:
        """It is drawn by lot, since the order of a roster would give its names away."""
        digits = 4 if len(self._owners) < 4_000 else 6
        while True:
            number = 10 ** (digits - 1) + secrets.randbelow(9 * 10 ** (digits - 1))
            if self.is_free(name := f"{word} {number}"):
                return name


def set_display(store: ContestStore, person: Person, name: str) -> None:
    PublicNames(store).take(name := tidied(name), person.id)
    store.people.set_display(person.id, name)
    if person.kind == "joined":  # They have no other name.
        store.people.set_name(person.id, name)


def team_called(store: ContestStore, name: str, names: PublicNames | None = None) -> Person:
    """It is made if there is none."""
    if found := store.people.team_called(name):
        return found
    names = names or PublicNames(store)
    return names.add(name, "team", name if names.is_free(name) else "")


def check_size(store: ContestStore) -> None:
    people = store.people.all().values()
    if len(people) > MAX_PEOPLE or sum(not person.team for person in people) > MAX_ENTRANTS:
        raise InputError(
            f"a contest has at most {MAX_ENTRANTS:,} entrants and {MAX_PEOPLE:,} people"
        )


def give_token(store: ContestStore, person: Person) -> str:
    """It replaces any earlier one."""
    if person.is_team:
        raise InputError(f"{person.name!r} is a team. Its members have tokens of their own.")
    token, hashed = new_token()
    store.people.set_token(person.id, hashed)
    return token


def put_in_team(store: ContestStore, person: Person, team: Person | None) -> None:
    """Put a person in a team. With no team, they enter alone again."""
    if team and person.is_team:
        raise InputError(f"{person.name!r} is a team, and cannot join another.")
    if team and team.id != person.team and store.submissions.all(person.id):
        raise InputError(
            f"{person.name} has a bot of their own already, and so cannot join a team."
        )
    store.people.set_team(person, team.id if team else None)


def family_of(store: ContestStore, typed: str) -> str:
    """Return the entrant's id for a person, a team or a version, or else a bot of the file."""
    own = {tidied(name): name for name in store.setup.bots}
    if typed in own and not called(store, typed):
        return own[typed]
    return find(store, VERSION.sub("", typed)).entrant
