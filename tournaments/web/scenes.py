"""Frames of a game, as the JSON that the table in the browser draws."""

from collections.abc import Sequence
from typing import Any

from referee.errors import blaming
from referee.game import NOBODY, Game, Pile
from referee.games import registry
from tournaments.results import replaying
from tournaments.results.replaying import EVERYONE, Excerpt, Frame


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
        "text": frame.text,
        "said": [replaying.caption(game, e, names) for e in frame.events if e.kind != "deal"],
    }


def replay_data(excerpt: Excerpt) -> dict[str, Any]:
    """Every view of its last game. Each distinct pile and text is listed once."""
    setup, record, piles, texts = excerpt.setup, excerpt.last, dict[Pile, int](), dict[str, int]()
    game, names = registry.load(setup.game), replaying.seat_labels(record.bots)
    viewers = {"all": EVERYONE, "table": NOBODY} | {str(seat): seat for seat in range(setup.seats)}
    views, moments = {}, replaying.frames(excerpt, list(viewers.values()))
    for (key, viewer), frames in zip(viewers.items(), zip(*moments, strict=True), strict=True):
        views[key] = [scene(game, frame, names) for frame in frames]
        for each in views[key]:
            each["piles"] = [piles.setdefault(pile, len(piles)) for pile in each["piles"]]
            each["text"] = texts.setdefault(each["text"], len(texts))
        for each, seat, move in zip(views[key][1:], record.movers, record.moves, strict=True):
            each["said"] = each["said"] or [replaying.bare_caption(names, seat, move, viewer)]
        for fault in record.faults:
            forfeit = f"{names[fault.seat]} forfeits ({fault.kind}); the referee plays on"
            views[key][fault.move + 1]["said"].insert(0, forfeit)
    outcome = {"places": record.places, "scores": record.scores}
    return {"bots": names, **outcome, "piles": list(piles), "texts": list(texts), "views": views}
