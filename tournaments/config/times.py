"""Reads lengths of time, and moments, as people type them."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_UNITS = {
    "s(?:ec(?:ond)?s?)?": 1,
    "m(?:in(?:ute)?s?)?": 60,
    "h(?:(?:ou)?rs?)?": 3600,
    "d(?:ays?)?": 86_400,
}
_PART = re.compile(r"(\d{1,9}(?:[.,]\d{1,2})?) *([a-z]+) *")
_YEAR = 366 * 86_400

EXAMPLE = "such as 2027-03-01 17:00 Europe/London, or 2027-03-01T17:00+01:00"


def seconds_in(text: str) -> float:
    """Return the seconds in a length of time of up to a year, or 0 if the text is not one."""
    given, total = text.strip().lower()[:100], 0.0
    for number, unit in _PART.findall(given):
        size = next((size for name, size in _UNITS.items() if re.fullmatch(name, unit)), 0)
        if not size:
            return 0
        total += float(number.replace(",", ".")) * size
    return total if total <= _YEAR and not _PART.sub("", given) else 0


def moment_in(given: object) -> float:
    """Return the time in Unix seconds.

    Raises `ValueError`, saying why, unless it has a date, a time and a zone.
    """
    text = str(given).strip()[:100]
    start, _, zone = text.rpartition(" ")
    named = bool(re.fullmatch("[A-Za-z][A-Za-z0-9_/+-]+", zone) and ":" in start)
    try:
        plain = re.sub(r"(?<=\d) (?=[-+]\d|Z$)", "", (start if named else text).upper())
        moment = datetime.fromisoformat(plain)
    except ValueError:
        raise ValueError(f"{text!r} is not a date and a time with a zone, {EXAMPLE}") from None
    if named and not moment.tzinfo:
        moment = _in_zone(moment, zone)
    if not moment.tzinfo or not 2000 <= moment.year < 2200:
        raise ValueError(f"{text!r} needs a zone, and a year from 2000 to 2199, {EXAMPLE}")
    return moment.timestamp()


def _in_zone(moment: datetime, name: str) -> datetime:
    if name.upper() in ("UTC", "GMT"):
        return moment.replace(tzinfo=UTC)
    try:
        # EST and CET are known too, but people write them in summer as well.
        zone = ZoneInfo(name if "/" in name else "/")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is no zone. Name a place or an offset, {EXAMPLE}") from None
    if moment.replace(tzinfo=zone).utcoffset() != moment.replace(tzinfo=zone, fold=1).utcoffset():
        raise ValueError(f"the clocks change at that time in {name}. Give an offset, {EXAMPLE}")
    return moment.replace(tzinfo=zone)
