"""Thirteen, as it is taught to people."""

from collections.abc import Iterator, Sequence

from referee.cards import Cards
from referee.game import Move, Rules, Seen, View
from referee.games.thirteen.combinations import (
    COMBINATION,
    Combination,
    Repertoire,
    mask_of,
)
from referee.games.thirteen.scoring import INSTANT_WIN, Penalties, wins_at_once
from referee.teaching import Example, Look, Teacher, cards_in, count_in

_FOUR, _FOUR_PAIRS = "9s 9c 9d 9h", "5s 5c 6s 6c 7s 7c 8s 8c"


def _on_payments(rules: Rules, seen: Seen) -> str:
    """Say why a hand wins at once, and at the end of a game for points what each seat pays."""
    last, for_points = seen.events[-1], rules["scoring"] == "cards"
    if last.kind == "show":
        payment = f", and each rival pays {INSTANT_WIN}" * for_points
        return f"a hand with {wins_at_once(last.cards)} wins at once{payment}"
    if not for_points or last.kind not in ("out", "foul"):
        return ""
    penalties, plays = Penalties.of(rules), [e for e in seen.events if e.kind == "play"]
    if last.kind == "foul":
        return _payment(penalties, last.seat, len(plays[-1].cards), plays[-1].cards, True)
    hands = [pile for pile in seen.view.piles if pile.name == "hand" and pile.size]
    return "; ".join(
        _payment(penalties, seat, size, cards, any(play.seat == seat for play in plays))
        for _, seat, size, cards in hands
    )


def _payment(penalties: Penalties, seat: int, size: int, cards: Cards, has_played: bool) -> str:
    """The viewer may not be able to see the cards."""
    is_known, twos = len(cards) == size, [card for card in cards if card[0] == "2"]
    parts = [f"{size} for its {'card' if size == 1 else 'cards'}"]
    parts += (f"{penalties.cost((two,), True) - 1} more for {two}" for two in twos)
    if not is_known and (penalties.black_two or penalties.red_two):
        parts.append("more for any 2")
    if not has_played and penalties.frozen > 1:
        parts.append(f"times {penalties.frozen} as it never played")
    total = f" {penalties.cost(cards, has_played)}:" if is_known and parts[1:] else ""
    return f"seat {seat} pays{total} {', '.join(parts)}"


def _example(pile: str, play: str, allowed: bool, why: str) -> Example:
    return Example(tuple(pile.split()), tuple(play.split()), allowed, why)


def _named(played: Combination) -> str:
    return f"run of {played.size} cards" if played.kind == "run" else played.kind


def _endings(rules: Rules) -> Iterator[str]:
    """Yield a paragraph for each option that changes how a game ends."""
    for_points = rules["scoring"] == "cards"
    if for_points:
        words = (
            "The game ends when the first player is out. Each other player pays them 1 point for "
            "each card left."
        )
        if rules["black_two"] or rules["red_two"]:
            words += f" A black 2 costs {rules['black_two']} more, and a red 2 {rules['red_two']}."
        if rules["frozen"] != 1:
            words += f" A player who has played no card pays {rules['frozen']} times their total."
        yield words
    if not rules["finish_on_two"]:
        cost = "pays as if still holding them" if for_points else "takes the worst place still open"
        yield f"Whoever goes out on one, two or three 2s {cost}, and play goes on."
    if rules["instant_wins"]:
        others = "Each other player pays 13." if for_points else "The others share second place."
        yield (
            "A hand wins as soon as it is dealt if it holds all four 2s, every rank from 3 to A, "
            f"five pairs in a row without 2s, or any six pairs. {others}"
        )


class Lessons(Teacher):
    look = Look(recalled={"tribute": "paid", "give": "gave"})

    def explain(self, rules: Rules, seats: int) -> Sequence[str | Example]:
        any_play = rules["chops"] == "any"
        reach = (
            "Three pairs or four of a kind beat any single card or run of three. Four pairs also "
            "beat a pair or a run of four, five pairs a triple or a run of five, and six pairs a "
            "run of six."
            if any_play
            else "Of other plays it beats only 2s: any chop beats one 2, four pairs beat two, and "
            "five or six pairs beat three."
        )
        strong_quad = rules["quad_level"] == 2
        if strong_quad:
            reach += " Four of a kind also beats whatever four pairs can, but for a chop."
        passing = (
            "Whoever passes sits out until the pile is scratched."
            if rules["lockout"]
            else "Whoever passes may still play on the same pile later."
        )
        if rules["lockout"] and rules["chop_after_pass"]:
            passing += " Only four or more pairs in a row, on 2s or a chop, bring them back in."
        tribute = (
            "A player whose 2s are chopped owes the chopper. From a match's second game, a player "
            "who goes out on a lone 3♠ is owed by all who still hold cards. After the next deal "
            "the debtor pays their highest card, and is given any card back."
            if rules["tribute"]
            else "No tribute is paid."
        )
        return [
            "Each player is dealt 13 cards and tries to shed them first. Ranks run from 3, the "
            "lowest, up through A to 2. Suits break ties, rising ♠ ♣ ♦ ♥. The lowest card dealt "
            "opens a match and must be in the first play. After that, each game's winner leads "
            "the next.",
            "The leader plays a single, a pair, a triple, a run of three or more ranks without a "
            "2, or a chop. Each player in turn then passes, or plays the same kind and length with "
            f"a higher top card. {passing} When all the others have passed, the pile is scratched "
            "and its last player leads.",
            _example("8d", "8h", True, "The same rank, in a higher suit."),
            _example("4s 5c 6d", "5s 6c 7s", True, "A run of the same length, with a higher top."),
            _example("4s 5c 6d", "7s 8c 9s Td", False, "A longer run is of another length."),
            _example("Ks", "4s 4c", False, "A pair is of another kind."),
            f"A chop is four of a kind, or three to six consecutive pairs without 2s. {reach} "
            "Only a stronger chop beats a chop. From the weakest, they are three pairs, four of a "
            "kind, four pairs, five and six.",
            _example("2h", _FOUR, True, "Four of a kind chops a 2."),
            _example(
                "Ah", _FOUR, any_play, f"It chops {'any single' if any_play else 'only a 2'}."
            ),
            _example("2s 2c", _FOUR, True, "Four of a kind chops a pair of 2s.")
            if strong_quad
            else _example("3s 3c", _FOUR, False, "Four of a kind beats no pair."),
            _example("2d 2h", _FOUR_PAIRS, True, "Four pairs chop a pair of 2s."),
            _example(_FOUR, _FOUR_PAIRS, True, "A stronger chop."),
            tribute,
            *_endings(rules),
        ]

    def unused_options(self, rules: Rules) -> Sequence[str]:
        unused = [] if rules["scoring"] == "cards" else ["black_two", "red_two", "frozen"]
        return unused if rules["lockout"] else [*unused, "chop_after_pass"]

    def comment(self, rules: Rules, seen: Seen) -> str:
        parts = self._on_tribute(rules, seen), _on_payments(rules, seen)
        return "; ".join(filter(None, parts))

    def _on_tribute(self, rules: Rules, seen: Seen) -> str:
        """Explain tribute, both when it comes to be owed and when it is paid."""
        last = seen.events[-1]
        if last.kind == "tribute":
            return (
                f"seat {last.seat} owed its highest card as tribute, for a chopped 2 or a rival's "
                "finish on 3s, and gets a card back"
            )
        if not rules["tribute"] or last.kind not in ("play", "out"):
            return ""
        plays = [event for event in seen.events if event.kind in ("play", "scratch")]
        owed = "tribute in any next game of the match"
        if last.kind == "out":
            is_owed = seen.number > 1 and plays[-1].cards == ("3s",)
            return f"for a finish on 3s, the rest owe seat {last.seat} {owed}" if is_owed else ""
        under = plays[-2] if len(plays) > 1 and plays[-2].cards else last
        played, beaten = COMBINATION[mask_of(last.cards)], COMBINATION[mask_of(under.cards)]
        if under is not last and played.kind == "chop" and beaten.is_twos:
            return f"a 2 is chopped, so seat {under.seat} owes seat {last.seat} {owed}"
        return ""

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        if moves[0].kind == "give":
            return "You have been paid tribute. Choose any card to give back."
        if not (pile := cards_in(view, "pile")):
            hand = cards_in(view, "hand", seat)
            must = len(hand) > 1 and all(hand[0] in move.cards for move in moves)
            return f"You open, with a play that includes {hand[0]}." if must else "Your lead."
        if count_in(view, "passed", seat):
            return "You have passed, so only four or more pairs in a row can be played now."
        beat = f"the {COMBINATION[mask_of(pile)].kind} {' '.join(pile)}"
        return f"Beat {beat}, or pass." if moves[1:] else f"Nothing beats {beat}: you must pass."

    def objection(self, rules: Rules, view: View, seat: int, cards: Cards) -> str:
        mask, pile = mask_of(cards), cards_in(view, "pile")
        if any(counter.name == "owed" for counter in view.counters):
            return "Give back just one card."
        if all(len(move.cards) < len(cards) for move in Repertoire(mask).leads(mask)):
            twos = " A run cannot hold a 2." * (len(cards) > 2 and any(c[0] == "2" for c in cards))
            return f"That is not a pair, a triple, a run or a chop.{twos}"
        if not pile:
            lowest = cards_in(view, "hand", seat)[0]
            if lowest in cards or cards_in(view, "played"):
                return super().objection(rules, view, seat, cards)
            return f"The first play of a match must include {lowest}."
        if count_in(view, "passed", seat) and len(cards) < 8:
            return "After a pass, only four or more pairs in a row can be played."
        played, top = COMBINATION[mask], COMBINATION[mask_of(pile)]
        if top.kind == "chop":
            return "Only a stronger chop beats a chop."
        if played.kind == "chop":
            only_twos = rules["chops"] == "twos" and not top.is_twos
            too_small = f"That chop is too small to beat a {_named(top)}."
            return (
                "Here a chop beats only a rank of 2, or another chop." if only_twos else too_small
            )
        if played.shape != top.shape:
            return f"That is a {_named(played)}, and the pile needs a {_named(top)}."
        if played.top > top.top:  # A variant has ruled it out.
            return super().objection(rules, view, seat, cards)
        return f"Its top card must be higher than {pile[-1]}."
