"""`planner`: follows a plan for its hand, and breaks it only for a reason."""

from croupier_bot import Turn
from referee.games.thirteen.combinations import ChopRules, mask_of
from referee.games.thirteen.kernel import NO_TWOS, counts_of
from tournaments.house.simple import lowest
from tournaments.house.thirteen import tactics
from tournaments.house.thirteen.plans import cost, own_memo


def planner(turn: Turn) -> int:
    if len(turn.moves) == 1:
        return lowest(turn)
    hand, memo = mask_of(turn.hand), own_memo()
    masks = [mask_of(move.cards) for move in turn.moves]
    if turn.moves[0].kind == "give":
        return min(range(len(masks)), key=lambda index: cost(counts_of(hand ^ masks[index]), memo))
    nearest = min(size for seat, size in enumerate(turn.hand_sizes) if size and seat != turn.seat)
    rules = turn.welcome.rules
    chops = ChopRules.of(rules).as_number
    wanted = tactics.choose(hand, mask_of(turn.pile), nearest, chops, False, memo)
    if rules["finish_on_two"] != "true":
        if tactics.would_finish_on_twos(wanted, hand):
            wanted = tactics.with_twos_early(wanted, hand, masks, len(masks))
    elif not wanted and rules["scoring"] == "cards" and nearest <= tactics.TWOS_AT_RISK:
        # A pass that keeps a 2 risks its penalty.
        wanted = next((mask for mask in masks if mask and not mask & NO_TWOS), 0)
    if wanted in masks:
        return masks.index(wanted)
    # A match's first lead has to hold the lowest card, and a variant may forbid some plays.
    plays = [index for index, mask in enumerate(masks) if mask]
    return min(plays, key=lambda index: tactics.harm(hand, masks[index], memo))
