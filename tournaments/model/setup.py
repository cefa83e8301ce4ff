"""What a tournament is, once its file has been checked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, fields, replace
from sys import intern
from typing import Any, Self

from referee.dispatch.settings import TableSettings
from referee.engine.records import Record
from referee.errors import BadRules
from referee.game import Game, Rules
from referee.games import registry
from referee.ruleset import Ruleset
from tournaments.model import game_files
from tournaments.model.formats import Extension, Format, Stage

MB = 1024 * 1024
MAX_BOTS = 1_000
MAX_MATCH = 10_000
MAX_BANK = 1_000_000
CAP = 100
"""The default for `games`, where the rules end a match."""
RANKINGS = ("places", "scores", "matches")
ON_ILLEGAL = ("forfeit", "passive")
MAX_RETRIES = 10
WITH_A_MODEL: dict[str, Any] = {"retries": 2, "on_illegal": "passive", "move_time": 120.0}
"""The defaults for every bot, when a language model is among them."""
LADDER_NOTES = 2_000
"""A ladder never ends, so it keeps fewer characters of notes for a seat in a game."""


@dataclass(frozen=True)
class Limits:
    """What a sandboxed bot may use. Sizes are in bytes."""

    memory: int = 1024 * MB
    processes: int = 64
    scratch: int = 64 * MB
    output: int = 16 * MB
    build_time: float = 900.0
    build_size: int = 4096 * MB
    build_memory: int = 4096 * MB
    build_network: bool = False
    packages: bool | tuple[str, ...] = False
    """Whether what a bot depends on is fetched for it: all of it, or only these."""


@dataclass(frozen=True)
class Clocks:
    """The seconds that a bot is allowed. A time of 0 is no clock."""

    move_time: float = 1.0
    start_time: float = 20.0
    time_bank: float = 0


@dataclass(frozen=True)
class RankingBasis:
    """What the standings go by. It is a copy, so that results can be read without the game."""

    rank_by: str = "places"
    unit: str = ""
    """The unit of the scores. It is empty if none are kept."""
    rate: tuple[str, float] | None = None
    """How people speak of a mean score, as in `Scoring`."""
    luck: bool = False
    """Whether the game's measure of luck is kept, and taken out of the scores."""
    draws: bool = False
    """Whether bots are asked for probabilities. The luck then takes in the draws from those."""


_GROUPS = {"format": Format, "clocks": Clocks, "ranking": RankingBasis}


@dataclass(frozen=True)
class Setup:
    """Everything that decides the schedule and the rules.

    It is stored and published as one flat table, with the keys that a tournament file has.
    """

    game: str
    seats: int
    games: int
    rules: Rules
    bots: tuple[str, ...]
    sides: tuple[int, ...] = ()
    """Each seat's side, if there are partners."""
    ends_early: bool = False
    """Whether the rules can end a match before `games`."""
    format: Format = field(default_factory=Format)
    clocks: Clocks = Clocks()
    ranking: RankingBasis = RankingBasis()
    sandbox: bool = False
    limits: Limits = Limits()
    game_hash: str = ""
    """The SHA-256 of the game's file, if it is not an installed game."""
    retries: int = 0
    on_illegal: str = "forfeit"

    @classmethod
    def from_keys(cls, **keys: Any) -> Self:
        """Make one from a flat table of settings."""
        for name, group in _GROUPS.items():
            own = (each.name for each in fields(group) if each.name in keys)
            keys[name] = group(**{key: keys.pop(key) for key in own})
        return cls(**keys)

    def keys(self) -> dict[str, Any]:
        """Return its settings as one flat table."""
        flat: dict[str, Any] = {}
        for name, value in vars(self).items():
            flat |= vars(value) if name in _GROUPS else {name: value}
        return flat

    def with_format(self, **changes: Any) -> Self:
        return replace(self, format=replace(self.format, **changes))

    def asking_for_mixes(self) -> Self:
        return replace(self, ranking=replace(self.ranking, draws=True))

    def with_clocks(self, **changes: float) -> Self:
        return replace(self, clocks=replace(self.clocks, **changes))

    @classmethod
    def of(cls, ruleset: Ruleset, bots: tuple[str, ...] = (), **settings: Any) -> Self:
        """Make a setup in which the settings that are not given are the game's."""
        game, features, scoring = ruleset.game, ruleset.features, ruleset.features.scoring
        usual: dict[str, Any] = {
            "games": CAP if features.ends_matches else game.games,
            "sides": ruleset.sides if len(set(ruleset.sides)) < ruleset.seats else (),
            "unit": scoring.unit if scoring else "",
            "rate": scoring and scoring.rate,
            "luck": bool(scoring and scoring.luck),
            "rank_by": "scores" if scoring and scoring.ranks else "places",
            "ends_early": features.ends_matches,
            "game_hash": game.source_hash,
        }
        usual["draws"] = settings.get("luck", usual["luck"])
        unused = {(o.name, o.default) for o in game.options if o.name in game.later_options}
        rules = dict(item for item in ruleset.rules.items() if item not in unused)
        setup = cls.from_keys(
            game=game.name, seats=ruleset.seats, rules=rules, bots=bots, **usual | settings
        )
        if setup.ranking.rank_by not in RANKINGS:
            raise BadRules(
                f"rank by places, scores or matches, not by {setup.ranking.rank_by!r:.40}"
            )
        if setup.ranking.rank_by == "scores" and not scoring:
            raise BadRules(f"{game.name} has no scores to rank by")
        if setup.ranking.rank_by == "matches" and not setup.ends_early:
            raise BadRules(
                f"these rules of {game.name} do not end a match, so matches cannot rank it. "
                "That needs a rule such as a `target`."
            )
        if setup.ranking.luck and not usual["luck"]:
            raise BadRules(f"{game.name} has no measure of luck")
        if setup.group_size == 1:
            if settings.get("rank_by", "scores") != "scores":
                raise BadRules(f"in {game.name} all seats are one side, so only scores can rank")
            return replace(setup, ranking=replace(setup.ranking, rank_by="scores"))
        return setup

    @property
    def side_of(self) -> Sequence[int]:
        return self.sides or range(self.seats)

    @property
    def group_size(self) -> int:
        """The bots at a table: one for each side. A block has as many rotations."""
        return max(self.sides) + 1 if self.sides else self.seats

    @property
    def first_seats(self) -> list[int]:
        """One seat of each side."""
        return [self.side_of.index(side) for side in range(self.group_size)]

    @property
    def playing(self) -> tuple[str, ...]:
        """The bots that have not withdrawn, or have come back."""
        away = set[str]()
        for each in self.format.extensions:
            away = away.difference(each.returned).union(each.withdrawn)
        return tuple(bot for bot in self.bots if bot not in away)

    def versions(self) -> dict[str, list[str]]:
        """Return each bot's versions in order, under the name of its first."""
        earlier = {new: old for each in self.format.extensions for old, new in each.replaced}
        found: dict[str, list[str]] = {}
        for bot in self.bots:
            found[bot] = found[earlier[bot]] if bot in earlier else []
            found[bot].append(bot)
        return {bot: versions for bot, versions in found.items() if bot not in earlier}

    def before_extension(self, index: int) -> Self:
        """Return the setup as it was when it had only so many extensions."""
        if not (later := self.format.extensions[index:]):
            return self
        joined = {bot for each in later for bot in each.joined}
        earlier = replace(self, bots=tuple(bot for bot in self.bots if bot not in joined))
        return earlier.with_format(
            rounds=self.format.rounds if self.format.stages else later[0].rounds_before,
            stages=later[0].stages_before,
            challengers=tuple(bot for bot in self.format.challengers if bot not in joined),
            extensions=self.format.extensions[:index],
        )

    def with_rounds(self, rounds: int) -> Self:
        """Return the setup with so many rounds, and without any fixed deals of later ones."""
        return self.with_format(rounds=rounds, deals=self.format.deals[: rounds * self.games])

    def through(self, last_round: int | None) -> Self:
        """Return a setup without stages as far as this round, if one is given."""
        return self.with_rounds(min(self.format.rounds, last_round or self.format.rounds))

    def among(self, bots: Sequence[str]) -> Self:
        """Return the setup of a new tournament that has only these bots."""
        challengers = tuple(bot for bot in self.format.challengers if bot in bots)
        return replace(self, bots=tuple(bots)).with_format(challengers=challengers, extensions=())

    def for_stage(self, stage: Stage, bots: Sequence[str]) -> Self:
        challengers = tuple(bot for bot in stage.challengers if bot in bots)
        form = Format(stage.schedule, stage.rounds, challengers, self.format.duplicate)
        return replace(self, bots=tuple(bots), format=form)

    def is_last_of_match(self, game: Record) -> bool:
        return game.ends_match or game.number == self.games

    def load_game(self) -> Game:
        if self.game_hash:
            return game_files.recall(self.game, self.game_hash)
        return registry.load(self.game)

    def ruleset(self) -> Ruleset:
        ruleset = Ruleset.of(self.load_game(), self.seats, self.rules)
        return ruleset.keeping(bool(self.ranking.unit), self.ranking.luck, self.ranking.draws)

    def table_settings(self) -> TableSettings:
        move_time, start_time, time_bank = astuple(self.clocks)
        one_at_a_time = self.sandbox and bool(self.sides)
        settings = TableSettings(
            self.ruleset(),
            self.games,
            move_time,
            start_time,
            time_bank,
            one_at_a_time,
            self.retries,
            mends=self.on_illegal == "passive",
        )
        return settings if self.format.kind.ends else replace(settings, notes=LADDER_NOTES)

    def to_json(self) -> dict[str, Any]:
        return self.keys() | {"rules": dict(self.rules), "limits": asdict(self.limits)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        limits = dict(data["limits"])
        if isinstance(limits.get("packages"), list):
            limits["packages"] = tuple(limits["packages"])
        converted: dict[str, Any] = {
            "bots": tuple(data["bots"]),
            "challengers": tuple(data["challengers"]),
            "deals": tuple(
                tuple(tuple(map(intern, hand)) for hand in deal) for deal in data["deals"]
            ),
            "limits": Limits(**limits),
            "rate": data.get("rate") and tuple(data["rate"]),
            "sides": tuple(data.get("sides", ())),
            "stages": _stages(data.get("stages", ())),
            "extensions": tuple(map(_extension, data.get("extensions", ()))),
        }
        return cls.from_keys(**{**data, **converted})


def _frozen(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(_frozen(value) if isinstance(value, list) else value for value in values)


def _stages(stored: Sequence[Any]) -> tuple[Stage, ...]:
    return tuple(Stage(*each) for each in _frozen(stored))


def _extension(stored: Sequence[Any]) -> Extension:
    extension = Extension(*_frozen(stored))
    return extension._replace(stages_before=_stages(extension.stages_before))


@dataclass(frozen=True)
class Spending:
    """What language models have used, or may use."""

    tokens: float = 0
    dollars: float = 0

    def __str__(self) -> str:
        dollars = f", ${self.dollars:,.{2 if self.dollars >= 1 else 4}f}" if self.dollars else ""
        return f"{self.tokens:,.0f} tokens{dollars}"


NO_BUDGET = Spending(math.inf, math.inf)


@dataclass(frozen=True)
class ContestSettings:
    """What a file's `[contest]` section says."""

    title: str
    upload: int = 20 * MB
    submissions_per_hour: int = 20
    settle_games: int = 400
    """A bot with fewer games than this is new, and the ladder plays flat out for it."""
    games_per_minute: int = 120
    """The pace when no bot is new, which bounds how fast the store grows."""
    opens: float | None = None
    closes: float | None = None
    join_code: str = ""
    final: bool = False
    """Whether the final starts by itself at the close."""
    backup_every: float = 3600
    """The seconds between automatic backups, or 0 for none."""
    backups_kept: int = 24
    reads_per_minute: int = 3_000
