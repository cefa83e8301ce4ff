"""A page of plots that sets a game's variants side by side. It stands alone."""

from collections.abc import Sequence
from pathlib import Path

from tournaments.platform.writing import first_bytes, writing_file
from tournaments.tools.balance import Variant
from tournaments.tools.balance_text import Section, findings, sections
from tournaments.web.drawing.rendering import STATIC, Scale, render


def _scale(section: Section) -> Scale:
    low, high = min(e.low for e in section.figures), max(e.high for e in section.figures)
    room = (high - low) / 20 or 1
    return Scale(low - room, high + room)


def is_balance_page(path: Path) -> bool:
    return b'content="croupier balance"' in first_bytes(path)


def write_page(game: str, players: str, variants: Sequence[Variant], path: Path) -> None:
    page = render(
        "balance",
        game=game,
        players=players,
        variants=variants,
        findings=findings,
        sections=[(section, _scale(section)) for section in sections(variants)],
        style=(STATIC / "site.css").read_text(encoding="utf-8"),
    )
    with writing_file(path, force=True) as draft:
        draft.write_text(page, encoding="utf-8")
