"""Frames of a game, as the JSON that the table in the browser draws."""

from collections.abc import Sequence
from typing import Any

from referee.errors import blaming
from referee.game import NOBODY, Game, Pile
from referee.games import registry
from referee.records import Record
from tournaments.model.setup import Setup
from tournaments.results import replaying
from tournaments.results.replaying import EVERYONE, Frame


def scene(game: Game, frame: Frame, names: Sequence[str]) -> dict[str, Any]:
    """The deal needs no caption, since the hands are drawn."""
    with blaming(game.name):
        labels = [
            (counter.owner, str(game.describe_counter(counter))) for counter in frame.counters
        ]
    return {
        "turn": frame.to_move,
        "piles": frame.piles,
        "labels": labels,
        "said": [replaying.caption(game, e, names) for e in frame.events if e.kind != "deal"],
    }


def replay_data(setup: Setup, records: Sequence[Record]) -> dict[str, Any]:
    """Every view of the last of these games. Each distinct pile is listed once."""
    record, piles = records[-1], dict[Pile, int]()
    viewers = {"all": EVERYONE, "table": NOBODY} | {str(seat): seat for seat in range(setup.seats)}
    views = {}
    for key, viewer in viewers.items():
        frames = replaying.frames(setup, records, viewer)
        views[key] = [scene(registry.load(setup.game), frame, record.bots) for frame in frames]
        for each in views[key]:
            each["piles"] = [piles.setdefault(pile, len(piles)) for pile in each["piles"]]
        for fault in record.faults:
            forfeit = f"{record.bots[fault.seat]} forfeits ({fault.kind}); the referee plays on"
            views[key][fault.move + 1]["said"].insert(0, forfeit)
    return {"bots": record.bots, "places": record.places, "piles": list(piles), "views": views}
