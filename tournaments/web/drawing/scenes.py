"""Frames of a game, as the JSON that the table in the browser draws."""

import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from referee.cards import Cards
from referee.engine.records import Record
from referee.engine.scoreboard import Scoreboard
from referee.errors import blaming
from referee.game import HIDDEN, NOBODY, Counter
from referee.teaching import teacher_of
from tournaments.model.setup import Setup
from tournaments.model.text import listed
from tournaments.records.announcing import Announcer, ordinal, points
from tournaments.records.narrating import EVERYONE, Frame, Narrator, frames, seat_labels
from tournaments.records.replaying import Excerpt
from tournaments.records.rules_text import as_drawn


class SceneBuilder:
    """Builds the scenes of one game for one viewer. It must be given every frame, in order."""

    def __init__(self, announcer: Announcer, earlier: Scoreboard) -> None:
        """`earlier` holds the games of the match that came before this one."""
        self._announcer, self._earlier, self._setup = announcer, earlier, announcer.setup
        self._ruleset, self._names = announcer.setup.ruleset(), seat_labels(announcer.names)
        self._teacher = teacher_of(self._ruleset.game)
        self._narrator = Narrator(self._ruleset, earlier.games + 1, self._names, as_drawn)
        self._sheet = self._score_sheet(earlier, None)
        self._trick: list[tuple[int, str]] = []
        self._taker = NOBODY
        self._recalled: list[tuple[str, Sequence[str]]] = []
        self._received: list[tuple[int, str]] = []
        self._revealed: list[tuple[int, str, Cards]] = []
        self._faults_told = 0

    def scene(self, frame: Frame, record: Record | None = None) -> dict[str, Any]:
        """Give the game's `record` with its last frame.

        The deal gets no caption, since the hands are drawn. `notices` are the captions that a
        person at the table must not miss.
        """
        look, partners = self._teacher.look, self._ruleset.partners
        forfeits = [
            f"{self._names[fault.seat]} forfeits ({fault.kind}); the referee plays on"
            for fault in frame.faults[self._faults_told :]
        ]
        self._faults_told = len(frame.faults)
        self._revealed = self._revealed_in(frame) or self._revealed
        lines, gifts = self._narrator.lines(frame), self._follow(frame)
        with blaming(self._ruleset.game.name):
            labels = [self._label(c) for c in frame.view.counters if c.name != look.total]
            piles = [
                p if p.name == "pile" else p._replace(cards=self._teacher.sorted_hand(p.cards))
                for p in frame.view.piles
            ]
        scene = {
            "turn": frame.to_move,
            "piles": piles,
            "labels": labels,
            "texts": [(seat, told) for seat, told in frame.texts.items() if told],
            "recalled": self._recalled,
            "received": self._received,
            "revealed": self._revealed,
            "forfeited": [seat for fault in frame.faults for seat in partners[fault.seat]],
            "said": forfeits + [line.words for line in lines if line.kind != "deal"],
            "notices": forfeits + gifts + [line.words for line in lines if line.kind == "comment"],
            "sheet": self._sheet,
            "note": frame.note,
        }
        if look.tricks:
            scene |= {"trick": self._trick, "taker": self._taker}
        return scene | self._ending(record) if record else scene

    def _label(self, counter: Counter) -> tuple[int, str, str]:
        """Return its owner, its words, and how it is drawn."""
        look, words = self._teacher.look, str(self._ruleset.game.describe_counter(counter))
        if counter.name == look.stack:
            return counter.owner, f"{counter.value:,}", "stack"
        if counter.name in look.chips:
            return counter.owner, words, "chip"
        return counter.owner, words, {look.button: "button", look.out: "out"}.get(counter.name, "")

    def _revealed_in(self, frame: Frame) -> list[tuple[int, str, Cards]]:
        """Return the cards that several seats have just shown together, such as sealed bids.

        They stay before their seats until the next such cards, unless they are drawn elsewhere.
        """
        drawn = {card for pile in frame.view.piles if pile.owner != NOBODY for card in pile.cards}
        shown = [
            (event.seat, event.kind, event.cards)
            for event in frame.events
            if event.public and event.seat != NOBODY and set(event.cards) - drawn
        ]
        look = self._teacher.look
        shown = [each for each in shown if each[1] not in look.recalled and not look.tricks]
        return shown if len({seat for seat, _, _ in shown}) > 1 else []

    def _follow(self, frame: Frame) -> list[str]:
        """Keep track of what stays drawn, and return a notice of any cards that you were given.

        A trick stays on the table until the next one is led.
        """
        look, gifts = self._teacher.look, []
        for event in frame.events:
            if look.tricks and event.kind == "play":
                before = self._trick if self._taker == NOBODY else []
                self._trick, self._taker = [*before, (event.seat, event.cards[0])], NOBODY
            elif look.tricks and event.kind == "trick":
                self._taker = event.seat
            elif event.kind in look.recalled and HIDDEN not in event.cards:
                giver, verb = self._names[event.seat], look.recalled[event.kind]
                to = "" if event.target == NOBODY else f" to {self._names[event.target]}"
                self._recalled = [*self._recalled, (f"{giver} {verb}{to}", event.cards)]
                self._received = [*self._received, *((event.target, card) for card in event.cards)]
                if to and event.target == self._announcer.you:
                    gifts.append(f"You receive {as_drawn(' '.join(event.cards))} from {giver}")
        return gifts

    def _ending(self, record: Record) -> dict[str, Any]:
        announcer, board = self._announcer, deepcopy(self._earlier)
        board.add(record.places, record.scores)
        is_over = self._setup.is_last_of_match(record)
        places = board.result().places if is_over else record.places
        if not is_over:
            verdict = announcer.game(record)
        elif record.number == 1:
            verdict = announcer.match(board)
        else:
            verdict = announcer.match(board)
            if announcer.you == NOBODY and self._setup.group_size > 1:
                verdict += f" {announcer.game(record, 'the last game')}"
        best, worst = min(places), max(places)
        return {
            "verdict": verdict,
            "winners": [seat for seat, place in enumerate(places) if place == best < worst],
            "results": self._results(record),
            "sheet": self._score_sheet(board, record),
        }

    def _results(self, record: Record) -> list[str]:
        if record.scores:
            return [points(score, signed=True) for score in record.scores]
        return list(map(ordinal, record.places))

    def _score_sheet(self, board: Scoreboard, record: Record | None) -> dict[str, Any]:
        """Return the state of the match: a row for each side, and a total to draw at each seat."""
        setup, announcer = self._setup, self._announcer
        columns = {"This game": self._results(record) if record else [""] * setup.seats}
        if setup.games > 1 and setup.ranking.unit:
            columns["Total"] = list(map(points, board.totals or [0] * setup.seats))
        elif setup.games > 1:
            columns["Won"] = list(map(points, board.wins))
            if setup.group_size > 2:
                columns["Sum of places"] = list(map(points, board.place_sums))
        at_seats = board.games and not self._teacher.look.stack
        return {
            "heading": announcer.heading(self._earlier.games + 1),
            "goal": announcer.goal(),
            "columns": list(columns),
            "rows": [
                [listed(announcer.members(seat)), *(cells[seat] for cells in columns.values())]
                for seat in setup.first_seats
            ],
            "totals": columns.get("Total") if at_seats else None,
        }


def table_of(setup: Setup) -> dict[str, Any]:
    """Return what is the same in every scene."""
    look = teacher_of(setup.ruleset().game).look
    faces = dict(look.faces)
    return {
        "sides": setup.sides,
        "telling": look.telling,
        "hasChips": bool(look.chips),
        "faces": faces,
    }


class _Parts:
    """Lists each distinct value once, since most of a scene is the same as in the one before."""

    def __init__(self) -> None:
        self.values: list[object] = []
        self._indexes: dict[str, int] = {}

    def index(self, value: object) -> int:
        index = self._indexes.setdefault(json.dumps(value), len(self.values))
        if index == len(self.values):
            self.values.append(value)
        return index

    def of_scene(self, scene: Mapping[str, Any]) -> int:
        """List a scene, and return its index.

        Each of its fields becomes an index, or a list of them where the field is a list.
        """
        return self.index(
            {
                name: list(map(self.index, value)) if isinstance(value, list) else self.index(value)
                for name, value in scene.items()
            }
        )


def _summary(excerpt: Excerpt) -> dict[str, Any]:
    record = excerpt.last
    result = Announcer(excerpt.setup, record.bots).game(record)
    return {"title": record.name.capitalize(), "result": result, "bots": seat_labels(record.bots)}


def replay_data(excerpt: Excerpt, every_view: bool = True) -> dict[str, Any]:
    """Return the replay of the excerpt's last game.

    Each view is a list of scenes, as indexes into `parts`.
    """
    setup, record, parts = excerpt.setup, excerpt.last, _Parts()
    announcer, earlier = Announcer(setup, record.bots), excerpt.scoreboard(before_last=True)
    viewers = {"all": EVERYONE}
    if every_view:
        viewers |= {"table": NOBODY} | {str(seat): seat for seat in range(setup.seats)}
    seen = dict(
        zip(viewers, zip(*frames(excerpt, list(viewers.values())), strict=True), strict=True)
    )
    views: dict[str, list[int]] = {}
    for key, own in seen.items():
        if same := next((other for other in views if seen[other] == own), None):
            views[key] = views[same]
            continue
        painter = SceneBuilder(announcer, earlier)
        scenes = [*map(painter.scene, own[:-1]), painter.scene(own[-1], record)]
        views[key] = list(map(parts.of_scene, scenes))
    return _summary(excerpt) | table_of(setup) | {"parts": parts.values, "views": views}


def with_twins(
    excerpt: Excerpt, twins: Sequence[Excerpt], links: Mapping[int, str]
) -> dict[str, Any]:
    """`links` are to the pages of other matches' games, where there are any.

    A twin that went just as this game did is not drawn again.
    """
    last, others = excerpt.last, []
    for twin in twins:
        is_same = (twin.last.movers, twin.last.moves) == (last.movers, last.moves)
        shown = _summary(twin) if is_same else replay_data(twin, every_view=False)
        others.append(shown | {"link": links.get(twin.last.match)})
    return replay_data(excerpt) | {"twins": others}
