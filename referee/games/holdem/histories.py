"""Hands in the formats that other poker programs read.

A forfeited hand has the actions that were played for it, and the scores that count.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from referee.game import Event, Finished, Rules
from referee.games.holdem.betting import move_of
from referee.games.holdem.stakes import stakes_of
from referee.games.holdem.state import HoldemState


def _played(game: Finished, rules: Rules) -> tuple[HoldemState, list[Event]]:
    state = HoldemState(game.hands, stakes_of(rules, len(game.bots)), game.number)
    events = list(state.opening)
    for text in game.moves:
        kind, _, amount = text.partition(" ")
        events += state.play(move_of(kind, int(amount or 0)))
    return state, events


def phh(rules: Rules, games: Iterable[Finished]) -> Iterator[str]:
    """Yield the games as Poker Hand History (Kim, 2024), which is one TOML document with a section
    for each hand.
    """
    for section, game in enumerate(games, 1):
        state, events = _played(game, rules)
        order, stakes, scores = (
            state.betting.order,
            state.betting.stakes,
            game.scores or state.scores(),
        )
        actions = [f"d dh p{n} {''.join(game.hands[seat])}" for n, seat in enumerate(order, 1)]
        for event in events:
            cards = "".join(event.cards)
            done = {"fold": "f", "check": "cc", "call": "cc", "raise": f"cbr {event.value}"}
            if action := (done | {"show": f"sm {cards}"}).get(event.kind):
                actions.append(f"p{order.index(event.seat) + 1} {action}")
            elif event.kind == "board":
                actions.append(f"d db {cards}")
        sizes = {"small_bet": stakes.bet(0), "big_bet": stakes.bet(2)}
        fields: dict[str, object] = {
            "variant": "FT" if stakes.limit else "NT",
            "ante_trimming_status": True,
            "antes": [stakes.ante] * len(order),
            "blinds_or_straddles": [stakes.small_blind, stakes.big_blind, *[0] * (len(order) - 2)],
            **(sizes if stakes.limit else {"min_bet": stakes.big_blind}),
            "starting_stacks": [stakes.stacks[seat] for seat in order],
            "actions": actions,
            "table": game.match,
            "hand": game.number,
            "seats": [seat + 1 for seat in order],
            "players": [game.bots[seat] for seat in order],
            "finishing_stacks": [stakes.stacks[seat] + scores[seat] for seat in order],
        }
        if game.forfeits:
            fields["_forfeited"] = [game.bots[seat] for seat in game.forfeits]
        yield f"[{section}]"
        yield from (f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in fields.items())
        yield ""


def acpc(rules: Rules, games: Iterable[Finished]) -> Iterator[str]:
    """Yield the ACPC dealer's log, for one match after another."""
    if rules["ante"] or rules["stacks"]:
        raise ValueError("an ACPC log has no antes, and no stacks by seat")
    known: dict[str, str] = {}

    def plain(bot: str) -> str:
        if bot not in known:
            name = re.sub(r"[\s|:#]", "_", bot)
            known[bot] = name if name not in known.values() else f"{name}_{len(known)}"
        return known[bot]

    for match, hands in groupby(games, lambda game: game.match):
        yield f"# match {match}"
        totals = Counter[str]()
        for game in hands:
            state, events = _played(game, rules)
            names, scores = list(map(plain, game.bots)), game.scores or state.scores()
            yield from (f"# {names[seat]} forfeited the next hand" for seat in game.forfeits)
            holes = "|".join("".join(game.hands[seat]) for seat in state.betting.order)
            board = "".join(f"/{''.join(e.cards)}" for e in events if e.kind == "board")
            values, players = (
                "|".join(str(e[s]) for s in state.betting.order) for e in (scores, names)
            )
            betting = _betting(events, state.betting.stakes.limit)
            yield f"STATE:{game.number - 1}:{betting}:{holes}{board}:{values}:{players}"
            totals.update(dict(zip(names, scores, strict=True)))
        yield f"SCORE:{'|'.join(map(str, totals.values()))}:{'|'.join(totals)}"


def _betting(events: Iterable[Event], limit: bool) -> str:
    """There, a raise's size is the seat's total for the whole hand."""
    parts, earlier, top = [], 0, 0
    for event in events:
        if event.kind in ("blind", "raise"):
            top = max(top, event.value)
        if event.kind == "raise":
            parts.append("r" if limit else f"r{earlier + top}")
        elif event.kind == "board":
            parts.append("/")
            earlier, top = earlier + top, 0
        elif event.kind in ("fold", "check", "call"):
            parts.append(event.kind[0])
    return "".join(parts)
