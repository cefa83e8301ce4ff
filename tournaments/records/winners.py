"""Says who has won a tournament, in the same words everywhere."""

from collections.abc import Collection

from tournaments.model.setup import Setup
from tournaments.model.text import listed
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.rows import WALKOVER
from tournaments.ratings.wording import chance

SURE = 0.95
"""A leader has won if it is at least this sure to be better than each other entrant."""


def winner_of(
    ranking: Ranking, setup: Setup, entrants: Collection[str], what: str
) -> tuple[str, str]:
    """Return a headline and any remark, for a tournament that is over."""
    is_a_cup = ranking.ties and ranking.ties[-1].stage == len(setup.format.stages)
    return (_cup_verdict if is_a_cup else verdict)(ranking, entrants, what)


def _cup_verdict(ranking: Ranking, entrants: Collection[str], what: str) -> tuple[str, str]:
    """A knock-out has a winner however close it was, so the remark says how close."""
    best = [row.bot for row in ranking.among(entrants).rows if row.rank == 1]
    if not best:
        return f"No entrant has a game that counts in {what}.", ""
    first, last = best[0], ranking.ties[-1]
    if first != last.bots[0]:
        outcome = "tied in" if best[1:] else "won"
        remark = f"{last.bots[0]}, which cannot win, finished higher."
        return f"{listed(best)} {outcome} {what}.", remark
    how = (
        f"was level, and was decided by {last.tie_break}"
        if last.tie_break
        else f"is {chance(last.sure)} sure"
    )
    how = "was a walkover" if last.tie_break == WALKOVER else how
    return f"{first} won {what}.", f"Its result against {last.bots[1]} {how}."


def verdict(ranking: Ranking, entrants: Collection[str], what: str) -> tuple[str, str]:
    """Return a headline and any remark.

    Only an entrant can win, and only by a lead that is sure.
    """
    rated = [row for row in ranking.rows if row.games]
    ranked = [row for row in rated if row.bot in entrants]
    if not ranked:
        return f"No entrant has a game that counts in {what}.", ""
    first, *others = ranked
    above = [row.bot for row in rated if row.rank < first.rank]
    remark = f"{listed(above)}, which cannot win, finished higher." if above else ""
    if not others:
        return f"{first.bot} was the only entrant in {what}.", remark
    if level := [row.bot for row in others if row.rank == first.rank]:
        return f"{listed([first.bot, *level])} tied in {what}.", remark
    chances = {row.bot: ranking.chance_better(first.bot, row.bot) or 0 for row in others}
    rival = min(chances, key=chances.__getitem__)
    if chances[rival] >= SURE:
        return f"{first.bot} won {what}.", remark
    doubt = f"Its lead over {rival} is only {int(100 * chances[rival])}% sure, so it could be luck."
    return f"{first.bot} leads {what}, with no clear winner.", f"{doubt} {remark}".strip()
