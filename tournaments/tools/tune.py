"""Searches a bot's parameters on common deals, and measures the best on fresh ones."""

import hashlib
import secrets
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from referee.cache import cache_folder
from referee.engine.records import Record
from referee.options import Value
from tournaments.bots.preparing import require_sandbox, take_snapshots
from tournaments.config.params import as_argument, with_params
from tournaments.execution import runner
from tournaments.execution.choosing import Options
from tournaments.execution.earlier_releases import earlier_hashes
from tournaments.execution.progress import Progress, ProgressTracker
from tournaments.model.bots import Bot, Program, Span
from tournaments.model.errors import Failure, InputError, Interrupted, missing_extra
from tournaments.model.match_results import MatchResults
from tournaments.model.proof import fixed_form
from tournaments.model.setup import Setup
from tournaments.model.sizes import total_games
from tournaments.model.text import roughly
from tournaments.model.tournament import Tournament
from tournaments.ratings.cross_table import margin_of_lead
from tournaments.ratings.sequential import MIN_BLOCKS, elo_of
from tournaments.ratings.wording import Measure
from tournaments.store.database import sole_runner
from tournaments.tools.tuning_file import TuningFile
from tournaments.tools.verdict import forfeits

if TYPE_CHECKING:
    from optuna import Study
    from optuna.distributions import BaseDistribution

_RULED_OUT = -1e300
"""The value of a setting with which the bot forfeited too many games."""


@dataclass(frozen=True)
class Tuning:
    best: dict[str, Value]
    gain: float
    low: float
    high: float
    """Over the bot's own setting, on deals that the search never saw, with the 95% interval."""
    unit: str
    games: int
    """How many games each of the two settings played on those deals."""
    trials: int
    folder: Path
    sentence: str


class _Scorer(ProgressTracker):
    """By block: the first bot's score, or else the share of its rivals that it placed above."""

    def __init__(self, bot: str, setup: Setup, callback: Callable[[Progress], None]) -> None:
        super().__init__(callback)
        self._bot, self._by_scores = bot, setup.ranking.rank_by == "scores"
        self._results = MatchResults(setup)
        self.values: dict[int, list[float]] = defaultdict(list)
        self.faults = Counter[str]()

    def game(self, record: Record) -> None:
        if ranked := self._results.ranked(record):
            self.values[record.block].append(self._value(ranked))
        self.faults.update(record.bots[fault.seat] for fault in record.faults)
        super().game(record)

    def _value(self, record: Record) -> float:
        seat = record.bots.index(self._bot)
        if self._by_scores and record.scores:
            return record.scores[seat] - (record.luck[seat] if record.luck else 0)
        mine, seated = record.places[seat], zip(record.bots, record.places, strict=True)
        return fmean((1 + (mine < p) - (mine > p)) / 2 for b, p in seated if b != self._bot)


def _earlier_hash(bot: Bot) -> str:
    return next(earlier_hashes(bot, ()))[0] if isinstance(bot, Program) else ""


def _distribution(span: Span) -> "BaseDistribution":
    from optuna import distributions

    if span.choices:
        return distributions.CategoricalDistribution(span.choices)
    if isinstance(span.low, int) and isinstance(span.high, int):
        return distributions.IntDistribution(span.low, span.high, span.log)
    return distributions.FloatDistribution(span.low, span.high, span.log)


def _allows(span: Span, value: Value | None) -> bool:
    if span.choices:
        return value in span.choices
    fits = type(value) is int or type(value) is type(span.low)
    return fits and isinstance(value, int | float) and span.low <= value <= span.high


class Tuner:
    """Searches for the best parameters of the tournament's first bot."""

    def __init__(
        self,
        tournament: Tournament,
        spans: Sequence[Span],
        max_faults: int,
        options: Options,
        callback: Callable[[Progress], None],
    ) -> None:
        try:
            import optuna
        except ImportError:
            raise missing_extra("tune needs Optuna", "tune") from None
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._as_given, self._spans = tournament.bots, spans
        require_sandbox(tournament.bots, tournament.setup)
        bot, *_ = bots = take_snapshots(tournament.bots, tournament.setup, tournament.private)
        assert isinstance(bot, Program)
        self._tournament, self._bot = replace(tournament, bots=bots), bot
        self._options, self._callback = options, callback
        self._max_faults = max_faults
        self._by_scores = tournament.setup.ranking.rank_by == "scores"
        self._measure = Measure.of(tournament.setup)
        self._space = {span.name: _distribution(span) for span in spans}

    def tune(self, trials: int, games: int, confirm: int, out: Path | None, force: bool) -> Tuning:
        """Run again, it goes on from its notebook, also to more trials."""
        tournament = self._tournament
        subject = self._subject(games, [bot.program_hash for bot in tournament.bots])
        before_snapshots = self._subject(games, map(_earlier_hash, self._as_given))
        folder = out or cache_folder() / "tunings" / subject
        with sole_runner(folder):
            saved = TuningFile(
                folder, (subject, before_snapshots), tournament.seed or secrets.token_hex(16), force
            )
            if saved.trials:
                self._say(f"Resuming: {len(saved.trials)} trials are in {folder}.")
            try:
                first, began = len(saved.trials), time.monotonic()
                while len(saved.trials) < trials and (setting := self._next(saved)):
                    self._try(saved, setting, trials, games)
                    if len(saved.trials) == first + 1:
                        left = trials - len(saved.trials) + 2 * confirm / games
                        wait = roughly(left * (time.monotonic() - began))
                        self._say(f"At this pace, the search will take another {wait}.")
                return self._confirm(saved, confirm)
            except KeyboardInterrupt as stop:
                raise Interrupted.saying("Stopped. Run the same command to resume.", stop) from None

    def _subject(self, games: int, hashes: Iterable[str]) -> str:
        """Return a hash of all that the trials' values depend on."""
        tournament = self._tournament
        sources = [
            (bot.name, getattr(bot, "params", ()), getattr(bot, "arguments", ()), source)
            for bot, source in zip(tournament.bots, hashes, strict=True)
        ]
        terms = sources, self._spans, games, tournament.seed, fixed_form(tournament.setup)
        allowance = f" with {self._max_faults} faults" if self._max_faults else ""
        return hashlib.sha256(f"{terms!r}{allowance}".encode()).hexdigest()[:32]

    def _say(self, note: str) -> None:
        self._callback(Progress(0, 0, 0, "", note))

    def _study(self, saved: TuningFile) -> "Study":
        """Make the study afresh for each trial, so that a resumed search goes as an unbroken one
        does.
        """
        import optuna

        lot = hashlib.sha256(f"{saved.seed}/{len(saved.trials)}".encode()).digest()
        sampler = optuna.samplers.TPESampler(seed=int.from_bytes(lot[:4]), n_startup_trials=8)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for setting, value in saved.trials:
            tried = optuna.trial.create_trial(
                params=setting, distributions=self._space, value=value
            )
            study.add_trial(tried)
        return study

    def _next(self, saved: TuningFile) -> dict[str, Value] | None:
        """Its own setting comes first. None once no new one can be found."""
        import optuna

        own = dict(self._bot.params)
        if not saved.trials and all(_allows(span, own.get(span.name)) for span in self._spans):
            return {span.name: own[span.name] for span in self._spans}
        study, tried = self._study(saved), [setting for setting, _ in saved.trials]
        for attempt in range(300):
            if attempt == 3:
                study.sampler = optuna.samplers.RandomSampler(len(tried))
            setting = study.ask(self._space).params
            for span in self._spans:
                if isinstance(span.low, float):
                    setting[span.name] = min(
                        max(float(f"{setting[span.name]:.4g}"), span.low), span.high
                    )
            if setting not in tried:
                return setting
        return None

    def _play(self, setting: Mapping[str, Value], seed: str, games: int, label: str) -> _Scorer:
        def pass_on(progress: Progress) -> None:
            self._callback(replace(progress, note="", status=f"{label}: {progress.status}"))

        tournament, bot = self._tournament, with_params(self._bot, setting, any_name=True)
        rounds = -(-games // total_games(tournament.setup))
        setup = tournament.setup.with_format(rounds=max(rounds, MIN_BLOCKS))
        scorer = _Scorer(bot.name, setup, pass_on)
        with tempfile.TemporaryDirectory(prefix="croupier-") as folder:
            bots = (bot, *tournament.bots[1:])
            runner.run(Tournament(setup, bots, seed), Path(folder), self._options, scorer)
        for rival in (each.name for each in bots[1:]):
            if scorer.faults[rival] > self._max_faults:
                raise InputError(forfeits(rival, scorer.faults[rival], scorer.played))
        return scorer

    def _is_unsound(self, scorer: _Scorer) -> bool:
        return scorer.faults[self._bot.name] > self._max_faults

    def _require_sound(self, setting: Mapping[str, Value], scorer: _Scorer) -> None:
        if self._is_unsound(scorer):
            name = self._bot.name
            called = f"{name}:{as_argument(setting)}" if setting else name
            raise Failure(f"no verdict: {forfeits(called, scorer.faults[name], scorer.played)}")

    def _try(self, saved: TuningFile, setting: dict[str, Value], trials: int, games: int) -> None:
        label = f"Trial {len(saved.trials) + 1}/{trials}"
        scorer = self._play(setting, saved.seed, games, label)
        count = scorer.faults[self._bot.name]
        if setting.items() <= dict(self._bot.params).items():  # All else is measured against it.
            self._require_sound(setting, scorer)
        if self._is_unsound(scorer):
            saved.add_trial(setting, _RULED_OUT)
            self._say(f"{label}: {as_argument(setting)}: ruled out, with {count:,} forfeits")
            return
        value = fmean(map(fmean, scorer.values.values()))
        is_best = all(value > other for _, other in saved.trials)
        saved.add_trial(setting, value)
        figure = f"{self._figure(value):+,.1f} {self._measure.name if self._by_scores else 'Elo'}"
        faults = f", with {count:,} forfeits" if count else ""
        self._say(f"{label}: {as_argument(setting)}: {figure}{faults}{'  (best)' * is_best}")

    def _figure(self, value: float) -> float:
        """Return a value as it is shown."""
        return (
            value * self._measure.factor
            if self._by_scores
            else elo_of(min(max(value, 1e-3), 0.999))
        )

    def _confirm(self, saved: TuningFile, games: int) -> Tuning:
        best, own = max(saved.trials, key=lambda trial: trial[1])[0], dict(self._bot.params)
        unit, trials = (
            self._tournament.setup.ranking.unit if self._by_scores else "Elo",
            len(saved.trials),
        )
        if all(value == _RULED_OUT for _, value in saved.trials):
            raise Failure(
                f"no verdict: {self._bot.name} forfeited games with every setting. `croupier "
                "check` helps to mend it, or --max-faults allows some."
            )
        if best.items() <= own.items():
            sentence = f"None of {trials} settings did better than its own, {as_argument(best)}."
            return Tuning(best, 0, 0, 0, unit, 0, trials, saved.folder, sentence)
        if (key := f"{as_argument(best)} in {games}") not in saved.checks:
            seed = f"{saved.seed}/fresh/{len(saved.checks)}"
            new = self._play(best, seed, games, "On fresh deals, the best")
            old = self._play({}, seed, games, "On fresh deals, its own")
            self._require_sound(best, new)
            self._require_sound({}, old)
            ours, theirs = ([fmean(e.values[b]) for b in sorted(e.values)] for e in (new, old))
            margin = margin_of_lead(ours, theirs)
            saved.add_check(key, [fmean(ours), fmean(theirs), margin, new.played])
        after, before, margin, played = saved.checks[key]
        gain, low, high = (
            self._figure(after + step / 2) - self._figure(before - step / 2)
            for step in (0, -margin, margin)
        )
        digits = 0 if high - low > 20 else 1 if high - low > 2 else 2
        name = self._measure.name if self._by_scores else "Elo"
        verdict = "is better than" if low > 0 else "is not clearly better than"
        sentence = (
            f"{as_argument(best)} {verdict} its own setting: {gain:+,.{digits}f} {name} (95% "
            f"interval {low:+,.{digits}f} to {high:+,.{digits}f}) in {played:,.0f} fresh games."
        )
        figures = (
            each / (self._measure.factor if self._by_scores else 1) for each in (gain, low, high)
        )
        gain, low, high = figures
        return Tuning(best, gain, low, high, unit, int(played), trials, saved.folder, sentence)
