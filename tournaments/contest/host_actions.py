"""All that a host can change, from the command line and the site alike. Each act is recorded."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass

from tournaments.config.times import moment_in
from tournaments.contest.people import entrants, removal, roster_import
from tournaments.contest.people.entrants import PublicNames
from tournaments.contest.submissions.deadlines import Deadlines
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.model.people import VERSION, Student, tidied
from tournaments.store.contest import ContestStore

MAX_ANNOUNCEMENT = 2_000
MAX_ANNOUNCEMENTS = 100
MAX_REASON = 500


def link(url: str, token: str) -> str:
    """A browser does not send what follows the `#`, so no log holds the token."""
    return f"{url}/account/sign-in#{token}"


def _moment(given: str) -> float | None:
    try:
        return None if given.strip().lower() in ("", "none") else moment_in(given)
    except ValueError as error:
        raise InputError(str(error)) from None


@dataclass(frozen=True)
class HostActions:
    """Unless it says otherwise, a method returns a sentence for the host."""

    store: ContestStore
    who: str

    def _note(self, what: str) -> None:
        self.store.actions.add(self.who, what)

    def _label(self, key: str) -> str:
        return self.store.people.labels().get(key, key)

    def invite(self, name: str, team: str = "", display: str = "", joined: bool = False) -> str:
        """Enter a new person, and return their token. The public sees only their display name."""
        store, name = self.store, tidied(name)
        if not joined and entrants.called(store, name):
            raise InputError(
                f"{name} is in the contest already. Renew their token if they have lost it, and "
                "otherwise give the new person a name of their own."
            )
        names = PublicNames(store)
        person = names.add(name, "joined" if joined else "invited", tidied(display))
        if team := tidied(team):
            entrants.put_in_team(store, person, entrants.team_called(store, team, names))
        entrants.check_size(store)
        self._note(f"gave {name} a new token" + (f", in the team {team}" if team else ""))
        return entrants.give_token(store, person)

    def renew(self, name: str) -> str:
        """Returns the token, which replaces their earlier one."""
        person = entrants.find(self.store, name)
        self._note(f"gave {self._label(person.id)} a new token")
        return entrants.give_token(self.store, person)

    def invite_all(self, roster: Sequence[Student], url: str, renew: bool) -> str:
        """Returns their links, as CSV. Whoever is there already keeps their token."""
        store, names = self.store, PublicNames(self.store)
        matched, nicknames = roster_import.match(store, roster), dict(store.facts.nicknames)
        teams = roster_import.teams_of(store, matched)
        headings = [h for h in roster[0].columns if h.lower() != "name"]
        rows: list[list[str]] = [["name", *headings, "team", "link", "token"]]
        for row in matched:
            student = row.student
            entrants.check_name(student.name)
            person = row.person or names.add(student.name, "roster")
            store.people.set_name(person.id, student.name)
            store.people.set_columns(
                person.id, {**person.columns, **{k: v for k, v in student.columns.items() if v}}
            )
            if row.has_new_nickname(nicknames) and names.is_free(student.display, person.id):
                nicknames[person.id] = student.display
                names.take(student.display, person.id)
                store.people.set_display(person.id, student.display)
            if student.team:
                if student.team not in teams:
                    teams[student.team] = entrants.team_called(store, student.team, names)
                store.people.set_name(teams[student.team].id, student.team)
                entrants.put_in_team(store, person, teams[student.team])
            token = entrants.give_token(store, person) if renew or not row.person else ""
            kept = [student.columns[heading] for heading in headings]
            rows.append([student.name, *kept, student.team, token and link(url, token), token])
        store.facts.nicknames = nicknames
        entrants.check_size(store)
        self._note(f"gave {sum(bool(row[-1]) for row in rows[1:])} people on a roster new tokens")
        return text.as_csv(rows)

    def rename(self, name: str, new: str, display: bool = False) -> str:
        """Change who someone is said to be, or else only what the public sees."""
        person, new = entrants.find(self.store, name, removed_too=True), tidied(new)
        label = self._label(person.id)
        # Someone who has been going by their own name in public goes on doing so.
        if display or (person.kind != "roster" and person.display == person.name):
            entrants.set_display(self.store, person, new)
        if not display:
            entrants.check_name(new)
            self.store.people.set_name(person.id, new)
        said = f"{label} is now {'shown as' if display else 'called'} {new}"
        self._note(f"decided that {said}")
        return f"{said}."

    def remove(self, name: str) -> str:
        person = entrants.find(self.store, name, removed_too=True)
        label = self._label(person.id)
        if self.store.people.members(person.id):
            raise InputError(f"the team {label} has members. Move or remove them first.")
        self._note(f"removed {(anonymous := removal.erase(self.store, person))}")
        return (
            f"{label} has left the contest and the marks, and their name, details and source are "
            f"erased. Any games of theirs stay, as those of {anonymous}. Backups are not changed."
        )

    def renew_own_token(self) -> str:
        """Returns the host's token."""
        token, hashed = entrants.new_token()
        self.store.facts.host_token = hashed
        self.store.sessions.close_hosts()
        self._note("made a new token for the host")
        return token

    def revoke(self, name: str) -> str:
        found = entrants.find(self.store, name)
        for person in self.store.people.members(found.id) or [found]:
            self.store.people.set_token(person.id, None)
        self._note(f"revoked the token of {(label := self._label(found.id))}")
        return f"{label} can no longer sign in. Their uploaded bot plays on until it is disabled."

    def team(self, name: str, team: str) -> str:
        person, team = entrants.find(self.store, name), tidied(team)
        entrants.put_in_team(
            self.store, person, entrants.team_called(self.store, team) if team else None
        )
        entrants.check_size(self.store)
        name = self._label(person.id)
        self._note(f"put {name} in the team {team}" if team else f"took {name} out of their team")
        return f"{name} is in the team {team}." if team else f"{name} enters alone."

    def disable(self, name: str) -> str:
        self.store.ladder.set_disabled(family := entrants.family_of(self.store, name), True)
        self._note(f"disabled {(label := self._label(family))}")
        return (
            f"{label} is disabled, in every version. It finishes the blocks that it is in, and its "
            "results stand. To strike those, disqualify it."
        )

    def enable(self, name: str) -> str:
        self.store.ladder.set_disabled(family := entrants.family_of(self.store, name), False)
        self._note(f"enabled {(label := self._label(family))}")
        return f"{label} is enabled."

    def disqualify(self, name: str, reason: str) -> str:
        """Strike an entrant. A member of a team stands for the team, since they share their bot."""
        entrant = entrants.find(self.store, VERSION.sub("", name)).entrant
        if not 0 < len(reason := reason.strip()) <= MAX_REASON:
            raise InputError(
                f"give a reason of up to {MAX_REASON} characters. Everyone will see it."
            )
        self.store.people.set_struck(entrant, text.harmless(reason))
        self._note(f"disqualified {(label := self._label(entrant))}: {text.harmless(reason)}")
        return (
            f"{label} is disqualified. The others are ranked without the games that it played in."
        )

    def reinstate(self, name: str) -> str:
        entrant = entrants.find(self.store, VERSION.sub("", name)).entrant
        label = self._label(entrant)
        if entrant not in self.store.people.struck():
            raise InputError(f"{label} is not disqualified")
        self.store.people.set_struck(entrant, None)
        self._note(f"took back the disqualification of {label}")
        return f"{label} is no longer disqualified, and its games count again."

    def extend(self, name: str, until: str) -> str:
        entrant, moment = entrants.find(self.store, name).entrant, _moment(until)
        closes = Deadlines.of(self.store).closes
        if moment and moment <= time.time():
            raise InputError(f"{text.when(moment)} has passed. To end an extension, give no time.")
        if moment and closes and moment <= closes:
            raise InputError(f"that is no extension: everyone may submit until {text.when(closes)}")
        self.store.people.set_extension(entrant, moment)
        said = f"may submit until {text.when(moment)}" if moment else "has no extension"
        self._note(f"decided that {(label := self._label(entrant))} {said}")
        return f"{label} {said}."

    def close(self) -> str:
        self.store.facts.closed = True
        self._note("closed submissions")
        return "Submissions are closed. The ladder plays on."

    def reopen(self) -> str:
        """Open submissions again. A time that would keep them shut is dropped."""
        store, now = self.store, time.time()
        store.facts.closed = False
        if (store.facts.closes or now) <= now:
            store.facts.closes = None
        if (store.facts.opens or now) > now:
            store.facts.opens = None
        self._note("opened submissions")
        return "Submissions are open."

    def times(self, opens: str | None, closes: str | None) -> str:
        """Set when submissions open and close.

        None leaves a time as it is, and an empty text drops it.
        """
        if opens is not None:
            self.store.facts.opens = _moment(opens)
        if closes is not None:
            self.store.facts.closes = _moment(closes)
        start, end = self.store.facts.opens, self.store.facts.closes
        if start and end and start >= end:
            raise InputError("submissions must close after they open")
        said = f"open {f'on {text.when(start)}' if start else 'at once'}, and close "
        said += f"on {text.when(end)}" if end else "when the host says"
        self._note(f"had submissions {said}")
        if self.store.facts.closed:
            then = f", and will then close on {text.when(end)}" if end and end > time.time() else ""
            return f"Submissions are closed until you reopen them{then}."
        if end and end <= time.time():
            return f"Submissions are closed, since {text.when(end)}."
        return f"Submissions {said}."

    def new_code(self) -> str:
        """Returns it."""
        code = "-".join(
            "".join(secrets.choice("acdefhjkmnprtwxy34") for _ in "1234") for _ in "123"
        )
        self.store.facts.join_code = code
        self._note("made a new join code")
        return code

    def drop_code(self) -> str:
        self.store.facts.join_code = ""
        self._note("dropped the join code")
        return "Nobody can enter themselves now."

    def announce(self, words: str) -> str:
        if not 0 < len(words := words.strip()) <= MAX_ANNOUNCEMENT:
            raise InputError(f"an announcement has 1 to {MAX_ANNOUNCEMENT:,} characters")
        if len(self.store.news.all()) >= MAX_ANNOUNCEMENTS:
            raise InputError(f"there are {MAX_ANNOUNCEMENTS} announcements: withdraw one first")
        self.store.news.add(text.harmless(words))
        self._note(f"announced: {text.harmless(words)}")
        return "It is on the site."

    def withdraw(self, number: str) -> str:
        for each in (each for each in self.store.news.all() if str(each.id) == number):
            self.store.news.withdraw(each.id)
            self._note(f"withdrew the announcement: {each.text}")
        return "It is withdrawn."
