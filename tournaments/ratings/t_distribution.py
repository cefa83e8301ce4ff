"""Student's t distribution. SciPy is loaded when it is first needed, since that takes a while."""

MOST_DEGREES = 1000


def _bounded(df: float) -> float:
    return min(max(df, 1), MOST_DEGREES)


def critical(df: float) -> float:
    """Return how many standard errors reach each end of a 95% interval."""
    from scipy.special import stdtrit

    return float(stdtrit(_bounded(df), 0.975))


def cdf(t: float, df: float) -> float:
    from scipy.special import stdtr

    return float(stdtr(_bounded(df), t))
