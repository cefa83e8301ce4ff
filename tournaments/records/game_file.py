"""One game as a JSON file, with all that is needed to check it and to put its turns to a bot."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from referee.engine.records import Record
from tournaments.model.errors import InputError
from tournaments.model.match_results import with_match_results
from tournaments.model.proof import Entry, fixed_form
from tournaments.model.setup import Setup
from tournaments.model.stretches import SECRET_ONLY, Stretch
from tournaments.records.replaying import Excerpt
from tournaments.store.reader import Store

FORMAT = 2
MAX_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class GameFile:
    excerpt: Excerpt
    """The game, after the earlier ones of its match, which its start may depend on."""
    stretch: Stretch
    bots: list[Entry]


def as_json(store: Store, excerpt: Excerpt) -> dict[str, Any]:
    """Its checksums are of the names that the games are shown with."""
    game, stretch = store.setup.game, store.stretch_of(excerpt.last.block)
    *earlier, last = (
        replace(each, check=each.checksum()).to_json(game)
        for each in with_match_results(store.setup, excerpt.records)
    )
    bots = (
        [] if stretch.form == SECRET_ONLY else [asdict(each.public()) for each in store.entries()]
    )
    return last | {
        "commitment": stretch.commitment,
        "secret": stretch.secret.hex(),
        "version": FORMAT,
        "setup": fixed_form(store.setup),
        "stretch": {name: getattr(stretch, name) for name in ("first_block", "last_block", "form")},
        "entries": bots,
        "earlier": earlier,
    }


def read_game_file(path: Path) -> GameFile | None:
    """Read the file, or return None if it is something else, such as a store or a published
    tournament.
    """
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        return None
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return None
    if not (isinstance(data, dict) and "match" in data and "secret" in data):
        return None
    if "version" not in data:
        raise InputError(
            f"{path} came from an earlier release, and lacks the rules. Download it again."
        )
    try:
        if data["version"] > FORMAT:
            raise InputError(
                f"{path} was written by a newer version of Croupier. Upgrade to read it."
            )
        secret, records = bytes.fromhex(data["secret"]), [*data["earlier"], data]
        excerpt = Excerpt(
            Setup.from_json(data["setup"]), list(map(Record.from_json, records)), secret
        )
        stretch = Stretch(
            **data["stretch"], commitment=data["commitment"], secret=secret, revealed=True
        )
        return GameFile(excerpt, stretch, [Entry(**each) for each in data["entries"]])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a game from a contest's site ({error!r:.200})") from None
