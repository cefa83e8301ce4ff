"""Draws values with their intervals, as SVG or PNG."""

import math
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.platform.writing import first_bytes, writing_file
from tournaments.results.ratings.rows import Standing
from tournaments.results.ratings.wording import Measure, Wording

MAX_ROWS = 200

_MARK = "Drawn by Croupier"
_INK, _FAINT, _BLUE = "#1c2430", "#dde2e8", "#1f6fb2"
_ROW, _TOP, _PLOT, _FONT = 26, 56, 520, 13


class Row(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    note: str


class _Line(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    colour: str
    width: float


class _Dot(NamedTuple):
    x: float
    y: float


class _Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "start"


_Shape = _Line | _Dot | _Label


def _is_a_plot(path: Path) -> bool:
    return _MARK.encode() in first_bytes(path, 500)


def plot_standings(
    standings: Sequence[Standing], measure: Measure, path: Path, force: bool = False
) -> None:
    wording = Wording(standings, measure)
    factor = measure.factor if wording.by_scores else 1
    rows = [
        Row(s.bot, value * factor, low * factor, high * factor, wording.rating(s))
        for s in standings
        if s.games
        for value, low, high in [s.figure]
    ]
    cut = f" (the best {MAX_ROWS})" if len(rows) > MAX_ROWS else ""
    draw(f"{wording.heading} with 95% intervals{cut}", rows[:MAX_ROWS], path, force=force)


def draw(
    title: str, rows: Sequence[Row], path: Path, logarithmic: bool = False, force: bool = False
) -> None:
    if path.suffix.lower() not in (".svg", ".png"):
        raise InputError(f"cannot draw {path}: its name must end in .svg or .png")
    if not rows:
        raise InputError("there is nothing to draw yet: no game has been played")
    shapes, size = _lay_out(title, rows, logarithmic)
    with writing_file(path, _is_a_plot, force) as draft:
        if path.suffix.lower() == ".svg":
            draft.write_text(_svg(shapes, size), encoding="utf-8")
        else:
            _png(shapes, size, draft)


def _ticks(low: float, high: float, logarithmic: bool) -> list[float]:
    if logarithmic:
        return list(range(math.floor(low), math.floor(high) + 2))
    rough = (high - low or 1) / 7
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each >= rough)
    return [step * each for each in range(math.floor(low / step), math.floor(high / step) + 2)]


def _lay_out(
    title: str, rows: Sequence[Row], logarithmic: bool
) -> tuple[list[_Shape], tuple[int, int]]:
    scale = math.log10 if logarithmic else float
    ticks = _ticks(min(scale(r.low) for r in rows), max(scale(r.high) for r in rows), logarithmic)
    labels = [text.harmless(row.label[:48]) for row in rows]
    left, bottom = 36 + 8 * max(map(text.width, labels)), _TOP + _ROW * len(rows) - _ROW // 2

    def x(value: float) -> float:
        return left + _PLOT * (value - ticks[0]) / (ticks[-1] - ticks[0])

    shapes: list[_Shape] = [_Label(16, 22, title)]
    for tick in ticks:
        shapes.append(_Line(x(tick), _TOP - _ROW / 2, x(tick), bottom, _FAINT, 1))
        number = f"{10**tick:,}" if logarithmic else f"{tick:g}"
        shapes.append(_Label(x(tick), bottom + 14, number, "middle"))
    for index, (label, row) in enumerate(zip(labels, rows, strict=True)):
        y = _TOP + _ROW * index
        shapes += [
            _Label(left - 14, y, label, "end"),
            _Line(x(scale(row.low)), y, x(scale(row.high)), y, _BLUE, 3),
            _Dot(x(scale(row.value)), y),
            _Label(left + _PLOT + 76, y, row.note, "end"),
        ]
    return shapes, (left + _PLOT + 92, bottom + 34)


def _svg(shapes: Sequence[_Shape], size: tuple[int, int]) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}" '
        f'viewBox="0 0 {size[0]} {size[1]}" font-family="sans-serif" font-size="{_FONT}">',
        f"<!-- {_MARK} -->",
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for shape in shapes:
        match shape:
            case _Line(x1, y1, x2, y2, colour, width):
                line = f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"
                parts.append(f'<path d="{line}" stroke="{colour}" stroke-width="{width}"/>')
            case _Dot(x, y):
                parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" fill="{_INK}"/>')
            case _Label(x, y, words, anchor):
                where = f'x="{x:.1f}" y="{y + 4.5:.1f}" text-anchor="{anchor}"'
                parts.append(f'<text {where} fill="{_INK}">{escape(words)}</text>')
    return "\n".join([*parts, "</svg>\n"])


def _png(shapes: Sequence[_Shape], size: tuple[int, int], path: Path) -> None:
    from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

    zoom = 2
    font = ImageFont.load_default(_FONT * zoom)
    for name in ("DejaVuSans.ttf", "Arial Unicode.ttf", "Arial.ttf"):  # These have more letters.
        try:
            font = ImageFont.truetype(name, _FONT * zoom)
            break
        except OSError:
            continue
    image = Image.new("RGB", (size[0] * zoom, size[1] * zoom), "white")
    pen = ImageDraw.Draw(image)
    for shape in shapes:
        match shape:
            case _Line(x1, y1, x2, y2, colour, width):
                pen.line([zoom * each for each in (x1, y1, x2, y2)], colour, int(width * zoom))
            case _Dot(x, y):
                pen.ellipse([zoom * each for each in (x - 4.5, y - 4.5, x + 4.5, y + 4.5)], _INK)
            case _Label(x, y, words, anchor):
                side = {"start": "lm", "middle": "mm", "end": "rm"}[anchor]
                pen.text((x * zoom, y * zoom), words, _INK, font, side)
    about = PngImagePlugin.PngInfo()
    about.add_text("Comment", _MARK)
    image.save(path, "PNG", pnginfo=about)
