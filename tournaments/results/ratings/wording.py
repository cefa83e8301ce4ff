"""How a rating is written, on a terminal and on a page alike."""

from tournaments.results.ratings.rows import Standing


def rating(row: Standing) -> str:
    return f"{ {'lower': '≥', 'upper': '≤', None: ''}[row.bound] }{row.elo:.0f}"


def interval(row: Standing) -> str:
    if row.bound:
        return f"{row.low:.0f} or more" if row.bound == "lower" else f"{row.high:.0f} or less"
    return f"{row.low:.0f} to {row.high:.0f}"


def chance(share: float | None) -> str:
    if share is None:
        return ""
    return ">99.9%" if share > 0.999 else f"{share:.1%}"
