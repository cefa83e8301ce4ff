"""Plays two bots against each other until a sequential test can tell which is better."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from tournaments.execution import runner
from tournaments.execution.choosing import Options
from tournaments.execution.plan import Request
from tournaments.execution.progress import Progress, ProgressTracker
from tournaments.model.sizes import total_games
from tournaments.model.text import plural
from tournaments.model.tournament import Tournament
from tournaments.ratings.duels import Duel
from tournaments.ratings.wording import Measure
from tournaments.schedules.sequential import RoundsInOrder, SequentialSchedule
from tournaments.tools import saved_runs
from tournaments.tools.verdict import Comparison, forfeits


def compare(
    tournament: Tournament,
    duel: Duel,
    max_games: int,
    max_faults: int,
    out: Path | None,
    force: bool,
    options: Options,
    callback: Callable[[Progress], None] | None,
) -> Comparison:
    """Compare the tournament's first two bots."""
    setup = tournament.setup
    # How many rounds the budget buys is not known where the rules end the matches.
    least = total_games(replace(setup, games=1) if setup.ends_early else setup)
    setup = setup.with_format(rounds=max(1, max_games // least))
    (bot, rival), folder = setup.bots[:2], out or saved_runs.new_folder()
    rounds = RoundsInOrder(setup, duel)
    tracker = _TestProgress(rounds, callback)
    seats = plural(setup.seats, "seat")
    tracker.say(f"{bot} against {rival}: {setup.game} at {seats}, kept in {folder}")
    # Few tables, so that few games are played that the test will never need.
    options = replace(options, referees=1, tables=256, largest_chunk=32)
    until_decided = partial(SequentialSchedule, rounds, max_games, max_faults)
    tournament = replace(tournament, setup=setup)
    runner.run(tournament, folder, options, tracker, Request(force=force), until_decided)

    better, (lead, span) = duel.test.verdict, duel.figures(stopped=True)
    verdict = {
        True: f"{bot} is better than {rival}",
        False: f"{bot} is not better than {rival}",
        None: f"The budget ran out before {bot} and {rival} could be told apart",
    }[better]
    if duel.asks_if_not_worse and better is not None:
        verdict = f"{bot} is not worse than {rival}" if better else f"{bot} is worse than {rival}"
    elif better is False and float(lead.split()[0].replace(",", "")) > 0:
        verdict += f" by {duel.wanted()} or more"
    sentence = f"{verdict}: {lead} (95% interval {span}) after {rounds.games:,} games."
    if duel.unit != "Elo" and Measure.of(setup).is_heads_up:
        sentence += " That is its lead, and what it wins is half as much."
    at_fault = next((name for name, count in rounds.faults.items() if count > max_faults), None)
    if at_fault:
        better = None
        sentence = f"No verdict: {forfeits(at_fault, rounds.faults[at_fault], rounds.played)}"
    figures = *duel.lead(stopped=True), duel.unit, rounds.games
    return Comparison(bot, rival, better, *figures, folder, sentence, rounds.faults, at_fault)


class _TestProgress(ProgressTracker):
    """Shows the evidence so far, since it is not known when the test will stop."""

    def __init__(self, rounds: RoundsInOrder, callback: Callable[[Progress], None] | None) -> None:
        super().__init__(callback)
        self._rounds, self._duel = rounds, rounds.duel

    def _estimate(self) -> None:
        """Make no estimate of the time left."""

    def status(self) -> str:
        if not (test := self._duel.test).blocks:
            return "Playing the first round"
        (lead, _), (lower, upper) = self._duel.figures(), test.bounds
        return (
            f"{self._rounds.games:,} games, {lead}, "
            f"evidence {test.evidence:+.2f} (stops at {lower:+.2f} or {upper:+.2f})"
        )
