"""Where an author's runs are kept, so that their games can be replayed and asked again."""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from referee.cache import cache_folder
from tournaments.model.formats import COMBINED, Format
from tournaments.records.replaying import Excerpt
from tournaments.store.standalone import save_games

KEPT_RUNS = 20


def new_folder() -> Path:
    """Make a folder in the cache, where the latest runs are kept."""
    runs = cache_folder() / "runs"
    runs.mkdir(parents=True, exist_ok=True)
    for old in sorted(runs.iterdir())[:-KEPT_RUNS]:
        if time.time() - old.stat().st_mtime > 86_400:  # A newer one may still be running.
            shutil.rmtree(old, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=runs))


def keep_match(excerpt: Excerpt) -> Path:
    """Save one match as a store of its own, and return its folder."""
    alone = Format(COMBINED, excerpt.last.block, deals=excerpt.setup.format.deals)
    setup = replace(excerpt.setup, bots=tuple(dict.fromkeys(excerpt.last.bots)), format=alone)
    save_games(folder := new_folder(), setup, excerpt.secret, excerpt.records)
    return folder
