"""Compares a file's settings with those that its tournament began with."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from tournaments.execution.earlier_releases import as_begun
from tournaments.model.setup import WITH_A_MODEL, Setup
from tournaments.model.stretches import new_secret
from tournaments.model.tournament import Tournament
from tournaments.store.reader import Store

_MAY_CHANGE = {"bots", "rounds", "challengers", "stages", "extensions", "start_time"}
"""The plan has rules of its own for these."""
_FOLLOW_FROM_OTHERS = {"sides", "unit", "rate", "ends_early", "draws"}


def with_stored_defaults(tournament: Tournament, store: Store) -> Tournament:
    """Some defaults depend on the field. Those stay as they were, whoever comes or goes."""
    begun, setup = store.setup, tournament.setup
    if (begun.game, begun.game_hash) != (setup.game, setup.game_hash):
        return tournament
    kept = {"seats", "sandbox", "pool"}
    if any(entry.entry.startswith("model ") for entry in store.entries()):
        kept |= WITH_A_MODEL.keys()
    settings = {key: begun.keys()[key] for key in kept & tournament.unstated}
    settings |= {"sides": begun.sides} if "seats" in settings else {}
    return replace(tournament, setup=as_begun(Setup.from_keys(**setup.keys() | settings), begun))


def differences(tournament: Tournament, store: Store) -> Iterator[str]:
    """Yield each setting that is not what it was, and cannot change."""
    old, new = store.setup, tournament.setup
    if store.facts.one_off != tournament.one_off:
        yield f"it came from {'`play` or `compare`' if store.facts.one_off else 'a file'}"
    if new.format.rounds < old.format.rounds and not (new.format.timed or new.format.stages):
        yield f"it has {old.format.rounds:,} rounds, and `rounds` can only be raised"
    before, now = _settings(old), _settings(new)
    if len(new.format.deals) > len(old.format.deals) > 0:
        now["deals"] = new.format.deals[: len(old.format.deals)]
    changed = [key for key, value in before.items() if now.get(key, value) != value]
    for key in [key for key in changed if key not in _FOLLOW_FROM_OTHERS] or changed:
        if key == "game_hash":
            yield "the game's file has changed"
        elif key == "deals":
            yield "its deals differ"
        else:
            yield f"its `{key}` is {before[key]!r:.200}, not {now[key]!r:.200}"
    if old.game == new.game and (added := new.rules.keys() - old.rules.keys()):
        yield from (f"it does not have the rule `{key}`" for key in sorted(added))
    if old.game == new.game and (dropped := old.rules.keys() - new.rules.keys()):
        yield from (f"its rule `{key}` is {old.rules[key]!r:.200}" for key in sorted(dropped))
    seeded, first = tournament.seed is not None, store.stretch_of(1).secret
    if store.facts.seeded != seeded or (seeded and first != new_secret(tournament.seed, 0)):
        yield "its `seed` differs"


def _settings(setup: Setup) -> dict[str, object]:
    flat = {key: value for key, value in setup.keys().items() if key not in _MAY_CHANGE}
    del flat["rules"], flat["limits"]
    flat |= {f"rules.{key}": value for key, value in setup.rules.items()}
    return flat | {f"limits.{key}": value for key, value in asdict(setup.limits).items()}
