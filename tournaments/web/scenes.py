"""Frames of a game, as the JSON that the table in the browser draws."""

from collections.abc import Mapping, Sequence
from typing import Any

from referee.errors import blaming
from referee.game import HIDDEN, NOBODY, Pile
from referee.ruleset import Ruleset
from referee.teaching import teacher_of
from tournaments.results import replaying
from tournaments.results.replaying import EVERYONE, Excerpt, Frame
from tournaments.results.wording import as_drawn


class Painter:
    """Of one game for one viewer. It must be given every frame, in order."""

    def __init__(self, ruleset: Ruleset, names: Sequence[str], viewer: int) -> None:
        self._game, self._names, self._viewer = ruleset.game, names, viewer
        self._teacher = teacher_of(ruleset.game)
        self._trick: list[tuple[int, str]] = []
        self._taker = NOBODY
        self._recalled: list[tuple[str, Sequence[str]]] = []

    def scene(self, frame: Frame, move: tuple[int, str] | None = None) -> dict[str, Any]:
        """`move` led to it. The deal needs no caption, since the hands are drawn."""
        game, look, names = self._game, self._teacher.look, self._names
        self._follow(frame)
        with blaming(game.name):
            labels = [
                (
                    c.owner,
                    str(game.describe_counter(c)),
                    "chip" * (c.name in look.chips) or "out" * (c.name == look.out),
                )
                for c in frame.counters
            ]
            piles = [
                p._replace(cards=tuple(self._teacher.sorted_hand(p.cards)))
                if p.name != "pile"
                else p
                for p in frame.piles
            ]
        said = [
            replaying.caption(game, e, names, as_drawn) for e in frame.events if e.kind != "deal"
        ]
        if move and not said:
            said = [replaying.bare_caption(names, move[0], as_drawn(move[1]), self._viewer)]
        shown = {"turn": frame.to_move, "piles": piles, "labels": labels, "text": frame.text}
        trick = {"trick": self._trick, "taker": self._taker} if look.tricks else {}
        return {**shown, **trick, "recalled": self._recalled, "said": said}

    def _follow(self, frame: Frame) -> None:
        """A trick stays on the table until the next one is led."""
        look = self._teacher.look
        for event in frame.events:
            if look.tricks and event.kind == "play":
                before = self._trick if self._taker == NOBODY else []
                self._trick, self._taker = [*before, (event.seat, event.cards[0])], NOBODY
            elif look.tricks and event.kind == "trick":
                self._taker = event.seat
            elif event.kind in look.recalled and HIDDEN not in event.cards:
                to = f" to {self._names[event.target]}" * (event.target != NOBODY)
                words = f"{self._names[event.seat]} {look.recalled[event.kind]}{to}"
                self._recalled = [*self._recalled, (words, event.cards)]


def table_of(ruleset: Ruleset) -> dict[str, Any]:
    """What is the same in every scene."""
    return {"sides": ruleset.features.sides, "telling": teacher_of(ruleset.game).look.telling}


def replay_data(excerpt: Excerpt, every_view: bool = True) -> dict[str, Any]:
    """Of its last game. Each distinct pile and text is listed once."""
    ruleset, record = excerpt.setup.ruleset(), excerpt.last
    names, piles, texts = replaying.seat_labels(record.bots), dict[Pile, int](), dict[str, int]()
    viewers = {"all": EVERYONE}
    if every_view:
        viewers |= {"table": NOBODY} | {str(seat): seat for seat in range(ruleset.seats)}
    views, moments = {}, replaying.frames(excerpt, list(viewers.values()))
    moves = [None, *zip(record.movers, record.moves, strict=True)]
    for (key, viewer), frames in zip(viewers.items(), zip(*moments, strict=True), strict=True):
        views[key] = list(map(Painter(ruleset, names, viewer).scene, frames, moves))
        for each in views[key]:
            each["piles"] = [piles.setdefault(pile, len(piles)) for pile in each["piles"]]
            each["text"] = texts.setdefault(each["text"], len(texts))
        for fault in record.faults:
            forfeit = f"{names[fault.seat]} forfeits ({fault.kind}); the referee plays on"
            views[key][fault.move + 1]["said"].insert(0, forfeit)
    outcome = {"places": record.places, "scores": record.scores, **table_of(ruleset)}
    listed = {"piles": list(piles), "texts": list(texts), "views": views}
    return {"bots": names, "title": record.name.capitalize(), **outcome, **listed}


def with_twins(
    excerpt: Excerpt, twins: Sequence[Excerpt], links: Mapping[int, str]
) -> dict[str, Any]:
    """`links` are to the pages of other matches' games, where there are any."""
    others = [replay_data(each, False) | {"link": links.get(each.last.match)} for each in twins]
    return replay_data(excerpt) | {"twins": others}
