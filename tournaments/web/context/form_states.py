"""What each form was drawn from, so that one from a page that is out of date can be refused."""

import hashlib

from starlette.datastructures import FormData

from tournaments.contest.finals.results import places_of_finals
from tournaments.model.errors import InputError
from tournaments.store.contest import ContestStore


class FormStates:
    """A form's state covers the season and the form's own subject.

    So an entrant's upload, or a change to someone else, does not put a form out of date.
    """

    def __init__(self, store: ContestStore) -> None:
        facts = store.facts
        self._season = facts.season, bool(facts.season_wanted)
        self._subjects: dict[str, object] = {
            "times": (facts.closed, facts.opens, facts.closes),
            "code": facts.join_code,
            "news": store.news.all(),
            "final": (facts.final_wanted, len(places_of_finals(store))),
        }
        disabled = store.ladder.disabled()
        self._subjects |= {f"bot:{name}": name in disabled for name in store.setup.bots}
        for key, person in store.people.all().items():
            self._subjects[f"id:{key}"] = person, person.entrant in disabled

    def of(self, subject: str = "") -> str:
        """Return the value of a form's `state` field."""
        state = repr((self._season, self._subjects.get(subject))).encode()
        return f"{hashlib.sha256(state).hexdigest()[:16]} {subject}"

    def check(self, form: FormData) -> None:
        """Raise `InputError` if the contest has changed since the form was drawn."""
        drawn = str(form.get("state", self.of()))
        if drawn != self.of(drawn.partition(" ")[2]):
            raise InputError(
                "nothing was changed, because that page was out of date. This is how things stand."
            )
