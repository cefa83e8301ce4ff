"""`planner`: follows a plan for its hand, and breaks it only for a reason."""

from croupier_bot import Turn
from referee.games.thirteen.combinations import ChopRules, mask_of
from tournaments.house.simple import lowest
from tournaments.house.thirteen import tactics
from tournaments.house.thirteen.plans import COST, counts_of


def planner(turn: Turn) -> int:
    if len(turn.moves) == 1:
        return lowest(turn)
    hand = mask_of(turn.hand)
    masks = [mask_of(move.cards) for move in turn.moves]
    if turn.moves[0].kind == "give":
        return min(range(len(masks)), key=lambda index: COST[counts_of(hand ^ masks[index])])
    nearest = min(size for seat, size in enumerate(turn.hand_sizes) if size and seat != turn.seat)
    rules = turn.welcome.rules
    wanted = tactics.choose(hand, mask_of(turn.pile), nearest, ChopRules.of(rules))
    to_finish = rules["finish_on_two"] == "true"
    if not to_finish or (rules["scoring"] == "cards" and nearest <= tactics.TWOS_AT_RISK):
        wanted = tactics.with_twos_early(wanted, hand, masks, to_finish)
    if wanted in masks:
        return masks.index(wanted)
    # A match's first lead has to hold the lowest card, and a variant may forbid some plays.
    plays = [index for index, mask in enumerate(masks) if mask]
    return min(plays, key=lambda index: tactics.harm(hand, masks[index]))
