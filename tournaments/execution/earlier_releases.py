"""Reads today's file as the release that began its tournament would have read it.

Nothing else that compares a file with a store has to know how the two used to look.
"""

import os
from dataclasses import replace

from tournaments.bots.source import hash_of_files
from tournaments.model.bots import BotSpec
from tournaments.model.setup import RankingBasis, Setup
from tournaments.store.reader import Store


def as_begun(setup: Setup, stored: Setup) -> Setup:
    """Leave out the options, the scores and the ways of dealing that have been added since."""
    defaults = setup.load_game().rules()
    rules = {k: v for k, v in setup.rules.items() if k in stored.rules or v != defaults[k]}
    kept = replace(setup, rules=rules).with_format(
        common_deals=stored.format.common_deals, seeding=stored.format.seeding
    )
    has_gained_scores = setup.ranking.unit and not stored.ranking.unit
    return replace(kept, ranking=RankingBasis()) if has_gained_scores else kept


def hashes_of(bot: BotSpec, store: Store | None) -> list[str]:
    """Return the hash of a bot's files, and then any other under which this store may know it."""
    if bot.source:
        return [bot.source]
    is_from_first_releases = store and store.facts.private is None
    return [hash_of_files(bot), *([_first_hash(bot)] if is_from_first_releases else [])]


def _first_hash(bot: BotSpec) -> str:
    """It omits a script's helpers, and includes the host's files."""
    if not bot.is_loose:
        return hash_of_files(replace(bot, hidden=frozenset()))
    assert bot.folder
    named = [bot.folder / word for word in bot.command if not word.startswith("/")]
    return hash_of_files(replace(bot, is_loose=False), filter(os.path.isfile, named))
