"""A stored game, as a Python value or as lines of text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from referee.game import Finished
from tournaments.bots.transports.json_lines import turn_line
from tournaments.model.errors import InputError, suggest
from tournaments.model.match_results import with_match_results
from tournaments.records.replaying import Excerpt, decisions
from tournaments.store.reader import Store
from tournaments.store.unplayed import open_records, positions_in


class ExportedMove(dict[str, Any]):
    """One move. Its fields are both attributes and keys."""

    @property
    def seat(self) -> int:
        return int(self["seat"])

    @property
    def move(self) -> str:
        return str(self["move"])

    @property
    def note(self) -> str:
        """What the bot said about it. The key is there only if it said something."""
        return str(self.get("note", ""))

    @property
    def probability(self) -> float | None:
        """How likely it was, if the referee drew it. The key `mix` then has every move's."""
        return self.get("probability")


class ExportedFault(dict[str, Any]):
    """One forfeit. Its fields are both attributes and keys."""

    @property
    def seat(self) -> int:
        return int(self["seat"])

    @property
    def kind(self) -> str:
        return str(self["kind"])

    @property
    def move(self) -> int:
        """How many moves came before it."""
        return int(self["move"])


@dataclass(frozen=True)
class ExportedGame:
    """One game. Its fields are those of a line from `croupier export`."""

    match: int
    number: int
    block: int
    game: str
    deal: str
    bots: list[str]
    hands: list[list[str]]
    moves: list[ExportedMove]
    places: list[int]
    scores: list[float] | None
    faults: list[ExportedFault]
    luck: list[float] | None
    mended: list[int]
    chance: list[str]
    ends_match: bool
    check: str
    match_places: list[int] | None = None
    """This is given only in the last game of a match, like `match_scores`."""
    match_scores: list[float] | None = None
    retried: list[int] = field(default_factory=list)
    stage: int = 1
    round: int = 1

    @classmethod
    def of(cls, data: dict[str, Any]) -> Self:
        data |= {name: list(value) for name, value in data.items() if isinstance(value, tuple)}
        data["hands"] = list(map(list, data["hands"]))
        data["moves"] = list(map(ExportedMove, data["moves"]))
        data["faults"] = list(map(ExportedFault, data["faults"]))
        return cls(**data)


def exported(store: Store) -> Iterator[dict[str, Any]]:
    """Yield every game that may be shown. The last of each match has the match's result."""
    setup, position_of = store.setup, positions_in(store)
    for record in with_match_results(setup, open_records(store)):
        yield record.to_json(setup.game) | position_of(record.block)._asdict()


def lines(store: Store, form: str) -> Iterator[str]:
    """Yield every game: as JSON, or in one of its game's own formats."""
    if form == "json":
        yield from map(json.dumps, exported(store))
        return
    ruleset = store.setup.ruleset()
    if form not in (game := ruleset.game).formats:
        known = "json", "csv", "parquet", *game.formats
        raise InputError(f"{game.name} has no format {form!r}. {suggest(form, known)}")
    games = (
        Finished(
            r.match, r.number, r.bots, r.hands, r.moves, [f.seat for f in r.faults], r.scores or ()
        )
        for r in open_records(store)
    )
    try:
        yield from game.write(form, ruleset.rules, games)
    except ValueError as error:
        raise InputError(f"these games cannot be written as {form}: {error}") from None


def turn_lines(store: Store, bot: str | None) -> Iterator[str]:
    for fields in decision_rows(store, bot):
        turn = fields.pop("turn")
        yield f'{json.dumps(fields)[:-1]}, "turn": {turn}}}'


def decision_rows(store: Store, bot: str | None) -> Iterator[dict[str, Any]]:
    """Yield every decision that a bot made itself, or every one of this bot's.

    Its `turn` is a line of JSON.
    """
    if bot is not None:
        store.bot_id(bot)
    for excerpt in Excerpt.every_match(store):
        seats = range(store.setup.seats) if bot is None else excerpt.seats_of(bot)
        for record, number, turn, move in decisions(excerpt, seats) if seats else ():
            texts, seat = [each.text for each in turn.moves], turn.seat
            sized = move.text not in texts
            fields = {
                "match": record.match,
                "number": record.number,
                "move": number,
                "seat": seat,
                "bot": record.bots[seat],
                "choice": texts.index(move.text.rpartition(" ")[0] if sized else move.text),
                "text": move.text,
                "amount": move.amount if sized else None,
                "place": record.places[seat],
                "score": record.scores[seat] if record.scores else None,
                "forfeit": any(record.bots[f.seat] == record.bots[seat] for f in record.faults),
            }
            if note := record.notes.get(number - 1):
                fields["note"] = note
            if mix := record.mixes.get(number - 1):
                fields["probability"] = mix[move.text]
            yield fields | {"turn": turn_line(turn)}
