"""Who may enter, and how they prove it."""

import re
import secrets
import unicodedata

from referee.service.server import token_hash
from tournaments.files.bots import name_problem
from tournaments.model.errors import InputError, suggest
from tournaments.model.text import as_seen
from tournaments.store.contest import ContestStore

MAX_ENTRANTS = 1_000
MAX_NAME = 60
_SUFFIX = re.compile(r" (v\d+|\(remote\))$")


def remote_name(entrant: str) -> str:
    return f"{entrant} (remote)"


def invite(store: ContestStore, name: str) -> str:
    """A new token, which replaces any earlier one."""
    name, known = unicodedata.normalize("NFC", name.strip()), store.tokens()
    if name not in known:
        if problem := name_problem(name):
            raise InputError(problem)
        if len(name) > MAX_NAME or _SUFFIX.search(as_seen(name)):
            raise InputError(
                f"a name has at most {MAX_NAME} characters, and cannot end like a version"
            )
        for other in (*known, *(_SUFFIX.sub("", bot) for bot in store.names().values())):
            if as_seen(other).casefold() == as_seen(name).casefold():
                raise InputError(f"the name {other!r} is taken. Choose another.")
        if len(known) >= MAX_ENTRANTS:
            raise InputError(f"a contest has at most {MAX_ENTRANTS:,} entrants")
    token = secrets.token_hex(20)
    store.set_token(name, token_hash(token))
    return token


def revoke(store: ContestStore, name: str) -> None:
    if name not in store.tokens():
        raise InputError(f"there is no entrant {name!r}. {suggest(name, store.tokens())}")
    store.set_token(name, None)


def set_disabled(store: ContestStore, name: str, off: bool) -> str:
    """`name` is a family, or one of its versions. Returns the family."""
    names = store.names()
    known = {names[bot]: family for bot, family in store.families().items()}
    known |= {entrant: entrant for entrant in store.tokens()}
    if name not in known:
        raise InputError(f"there is no bot or entrant {name!r}. {suggest(name, known)}")
    store.set_disabled(known[name], off)
    return known[name]
