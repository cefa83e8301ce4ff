"""What an entrant downloads to begin: a starter for this contest, and Croupier itself."""

import stat
import tempfile
from functools import cache
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from referee.game import Game
from tournaments.bots import wheel
from tournaments.bots.archive import zip_of
from tournaments.bots.starters import file_in_starter, write_starter
from tournaments.bots.toolchains import LANGUAGES
from tournaments.model import game_files
from tournaments.model.setup import Setup
from tournaments.records.rules_text import rules_lines
from tournaments.web.context.queries import saved_as
from tournaments.web.context.site import site_of

_own_wheel = cache(wheel.own_wheel)


@cache
def _starter(language: str, game: Game, table: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="croupier-") as scratch:
        write_starter(language, Path(scratch, "mybot"), game, table=table)
        return zip_of(
            (
                str(path.relative_to(scratch)),
                path.read_bytes(),
                bool(path.stat().st_mode & stat.S_IXUSR),
            )
            for path in sorted(Path(scratch).rglob("*"))
            if path.is_file()
        )


def starter(request: Request) -> Response:
    language, setup = request.path_params["language"], site_of(request).setup
    if language not in LANGUAGES:
        raise HTTPException(404, f"The starters are for {', '.join(LANGUAGES)}.")
    archive = _starter(language, setup.load_game(), table_lines(setup))
    return Response(archive, 200, saved_as(f"mybot-{language}.zip"), "application/zip")


def table_lines(setup: Setup) -> str:
    """Return what a `bot.toml` needs, after its `game`, to practise at this contest's table."""
    rules = rules_lines(setup.ruleset())
    return f"seats = {setup.seats}\n" + (f"\n[rules]\n{rules}" if rules else "")


def croupier(_request: Request) -> Response:
    return Response(_own_wheel(), 200, saved_as(wheel.FILE_NAME), "application/zip")


def game_file(request: Request) -> Response:
    if not (game := site_of(request).setup.load_game()).source_hash:
        raise HTTPException(404, "This contest's game is installed with Croupier, and has no file.")
    source, name = game_files.copy_of(game.source_hash).read_bytes(), Path(file_in_starter(game))
    return Response(source, 200, saved_as(name.name), "text/plain")


ROUTES = [
    Route("/starters/{language}.zip", starter),
    Route(f"/{wheel.FILE_NAME}", croupier),
    Route("/game.py", game_file),
]
