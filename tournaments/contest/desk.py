"""All that a host can change, from the command line and the site alike. Each act is recorded."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass

from tournaments.contest import entrants
from tournaments.files.times import moment_in
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.model.people import Student
from tournaments.store.contest import ContestStore

MAX_ANNOUNCEMENT = 2_000
MAX_ANNOUNCEMENTS = 100


def link(url: str, token: str) -> str:
    """A browser does not send what follows the `#`, so no log holds the token."""
    return f"{url}/account/sign-in#{token}"


def _moment(given: str) -> float | None:
    try:
        return None if given.strip().lower() in ("", "none") else moment_in(given)
    except ValueError as error:
        raise InputError(str(error)) from None


@dataclass(frozen=True)
class Desk:
    """Unless it says otherwise, a method returns a sentence for the host."""

    store: ContestStore
    who: str

    def _note(self, what: str) -> None:
        self.store.note_action(self.who, what)

    def invite(self, name: str, team: str = "") -> str:
        """Returns the token."""
        name, team = entrants.tidied(name), entrants.tidied(team)
        entrants.add(self.store, [name, team] if team else [name])
        if team:
            entrants.put_in_team(self.store, name, team)
        entrants.check_size(self.store)
        self._note(f"gave {name} a new token" + f", in the team {team}" * bool(team))
        return entrants.give_token(self.store, name)

    def invite_all(self, roster: Sequence[Student], url: str, renew: bool) -> str:
        """Returns their links, as CSV. Whoever is there already keeps their token."""
        store, known = self.store, self.store.people()
        entrants.add(store, (name for each in roster for name in (each.name, each.team) if name))
        headings = [h for h in roster[0].columns if h.lower() != "name"]
        rows: list[list[str]] = [["name", *headings, "team", "link", "token"]]
        for each in roster:
            store.set_columns(each.name, each.columns)
            if each.team:
                entrants.put_in_team(store, each.name, each.team)
            token = entrants.give_token(store, each.name) if renew or each.name not in known else ""
            kept = [each.columns[heading] for heading in headings]
            rows.append([each.name, *kept, each.team, token and link(url, token), token])
        entrants.check_size(store)
        self._note(f"gave {sum(bool(row[-1]) for row in rows[1:])} people on a roster new tokens")
        return text.as_csv(rows)

    def renew_own_token(self) -> str:
        """Returns the host's token."""
        token, hashed = entrants.new_token()
        self.store.set_host_token(hashed)
        self._note("made a new token for the host")
        return token

    def revoke(self, name: str) -> str:
        for person in self.store.members(name) or [entrants.find(self.store, name)]:
            self.store.set_token(person.name, None)
        self._note(f"revoked the token of {name}")
        return f"{name} can no longer sign in. Their uploaded bot plays on until it is disabled."

    def team(self, name: str, team: str) -> str:
        name, team = entrants.find(self.store, name).name, entrants.tidied(team)
        entrants.add(self.store, filter(None, [team]))
        entrants.put_in_team(self.store, name, team)
        entrants.check_size(self.store)
        self._note(f"put {name} in the team {team}" if team else f"took {name} out of their team")
        return f"{name} is in the team {team}." if team else f"{name} enters alone."

    def disable(self, name: str) -> str:
        self.store.set_disabled(family := entrants.family_of(self.store, name), True)
        self._note(f"disabled {family}")
        return f"{family} is disabled, in every version. It finishes the blocks that it is in."

    def enable(self, name: str) -> str:
        self.store.set_disabled(family := entrants.family_of(self.store, name), False)
        self._note(f"enabled {family}")
        return f"{family} is enabled."

    def extend(self, name: str, until: str) -> str:
        entrant, moment = entrants.find(self.store, name).entrant, _moment(until)
        self.store.set_extension(entrant, moment)
        said = f"may submit until {text.when(moment)}" if moment else "has no extension"
        self._note(f"decided that {entrant} {said}")
        return f"{entrant} {said}."

    def close(self) -> str:
        self.store.set_fact("closed", True)
        self._note("closed submissions")
        return "Submissions are closed. The ladder plays on."

    def reopen(self) -> str:
        """A time that would keep them shut is dropped."""
        store, now = self.store, time.time()
        store.set_fact("closed", False)
        if (store.fact("closes") or now) <= now:
            store.set_fact("closes", None)
        if (store.fact("opens") or now) > now:
            store.set_fact("opens", None)
        self._note("opened submissions")
        return "Submissions are open."

    def times(self, opens: str | None, closes: str | None) -> str:
        """None leaves a time as it is, and an empty text drops it."""
        for name, given in (("opens", opens), ("closes", closes)):
            if given is not None:
                self.store.set_fact(name, _moment(given))
        start, end = self.store.fact("opens"), self.store.fact("closes")
        if start and end and start >= end:
            raise InputError("submissions must close after they open")
        said = f"open {f'on {text.when(start)}' if start else 'at once'}, and close "
        said += f"on {text.when(end)}" if end else "when the host says"
        self._note(f"had submissions {said}")
        return f"Submissions {said}."

    def new_code(self) -> str:
        """Returns it."""
        code = "-".join(
            "".join(secrets.choice("acdefhjkmnprtwxy34") for _ in "1234") for _ in "123"
        )
        self.store.set_fact("join_code", code)
        self._note("made a new join code")
        return code

    def drop_code(self) -> str:
        self.store.set_fact("join_code", "")
        self._note("dropped the join code")
        return "Nobody can enter themselves now."

    def announce(self, words: str) -> str:
        if not 0 < len(words := words.strip()) <= MAX_ANNOUNCEMENT:
            raise InputError(f"an announcement has 1 to {MAX_ANNOUNCEMENT:,} characters")
        if len(self.store.announcements()) >= MAX_ANNOUNCEMENTS:
            raise InputError(f"there are {MAX_ANNOUNCEMENTS} announcements: withdraw one first")
        self.store.announce(text.harmless(words))
        self._note(f"announced: {text.harmless(words)}")
        return "It is on the site."

    def withdraw(self, number: str) -> str:
        for each in (each for each in self.store.announcements() if str(each.id) == number):
            self.store.withdraw(each.id)
            self._note(f"withdrew the announcement: {each.text}")
        return "It is withdrawn."
