"""A turn in words, for a language model or a person. It has only what the seat may know."""

from collections.abc import Iterator, Sequence

from referee.cards import DECK
from referee.engine.match import Match
from referee.game import HIDDEN, NOBODY, Move, RangedMove
from referee.options import rule_text
from referee.ruleset import Ruleset
from referee.teaching import Example, teacher_of

HEADINGS = {
    "rules": "# The rules",
    "history": "# This game so far",
    "view": "# The table now",
    "moves": "# Your legal moves",
}
"""The parts of the text, in order. A blank line comes before each but the first."""
MOST_EVENTS = 200

_NOTATION = (
    "A card is written as its rank and then its suit. T is 10, and s, c, d and h are ♠, ♣, ♦ and ♥."
)


def lesson(ruleset: Ruleset) -> Sequence[str | Example]:
    """Return the rules in force, as paragraphs and examples."""
    game = ruleset.game
    taught = teacher_of(game).explain(ruleset.rules, ruleset.seats)
    return taught or (game.guide or game.summary).split("\n\n")


def prompt(match: Match, seat: int, moves: Sequence[Move]) -> str:
    """Return the text of a seat's turn."""
    parts = _rules(match.ruleset), _history(match, seat), _view(match, seat), _moves(moves)
    return "\n\n".join(
        "\n".join([heading, *lines])
        for heading, lines in zip(HEADINGS.values(), parts, strict=True)
    )


def parts_of(text: str) -> dict[str, str]:
    """Split a turn's text into its parts, by the names in `HEADINGS`."""
    parts = {}
    for name, heading in reversed(HEADINGS.items()):
        text, _, part = text.rpartition(f"{heading}\n")
        parts[name] = part.strip()
    return parts


def _rules(ruleset: Ruleset) -> Iterator[str]:
    game, scoring = ruleset.game, ruleset.features.scoring
    yield f"The game is {game.name}, for {ruleset.seats} players. Seats are numbered from 0."
    yield from (each for each in lesson(ruleset) if isinstance(each, str))
    if ruleset.rules and not teacher_of(game).explain(ruleset.rules, ruleset.seats):
        yield "Options: " + ", ".join(f"{k} = {rule_text(v)}" for k, v in ruleset.rules.items())
    if not set(DECK).isdisjoint(ruleset.features.deck):
        yield _NOTATION
    if scoring and scoring.ranks:
        yield f"Try to get the highest score, in {scoring.unit}."
    else:
        yield "Try to finish in the best place."


def _history(match: Match, seat: int) -> Iterator[str]:
    yield f"This is game {match.number} of the match."
    if len(match.events) > MOST_EVENTS:
        yield f"Only the last {MOST_EVENTS} events are listed."
    for event in match.events[-MOST_EVENTS:]:
        seen = event._replace(cards=event.cards_for(seat) or (HIDDEN,) * len(event.cards))
        yield f"- {match.game.describe(seen)}"


def _view(match: Match, seat: int) -> Iterator[str]:
    def whose(owner: int) -> str:
        return "" if owner == NOBODY else "your " if owner == seat else f"seat {owner}'s "

    partners = [f"seat {other}" for other in match.ruleset.partners[seat] if other != seat]
    yield f"You are seat {seat}{', the partner of ' if partners else ''}{' and '.join(partners)}."
    view = match.view(seat)
    for name, owner, size, cards in (pile for pile in view.piles if pile.size):
        between = ", " if any(" " in card for card in cards) else " "
        hidden = f"{size - len(cards)} face down" if size > len(cards) else ""
        yield f"- {whose(owner)}{name}: {' and '.join(filter(None, (between.join(cards), hidden)))}"
    for counter in view.counters:
        owner_words = "" if counter.owner == NOBODY else f"seat {counter.owner}: "
        yield f"- {owner_words}{match.game.describe_counter(counter)}"
    if told := match.text(seat):
        yield told.strip("\n")


def _moves(moves: Sequence[Move]) -> Iterator[str]:
    for move in moves:
        if isinstance(move, RangedMove):
            yield f"- {move.text} N, where N is a whole number from {move.least} to {move.most}"
        else:
            yield f"- {move.text}"
