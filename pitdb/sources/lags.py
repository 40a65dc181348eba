"""`--lag`: how long after its date a row with no date of publication is public."""

import re

import polars as pl

from pitdb.errors import UsageError
from pitdb.sources.capture import LAG, Capture

_LAG = re.compile(r"(\d{1,4})\s*(d|w|mo|y)(?:ays?|eeks?|nths?|ears?)?")


def lag_in(text: str) -> str:
    if not (found := _LAG.fullmatch(text.strip().lower())):
        raise UsageError(f"Write --lag like 2d, 1w, 6mo or 1y, not {text!r}. Its days are calendar days.")
    return f"{int(found[1])}{found[2]}"


def lagged(day: pl.Expr, capture: Capture) -> pl.Expr:
    """The day by whose end the row is public. Null without the flag."""
    if not (lag := capture.params.get(LAG)):
        return pl.lit(None, pl.Date)
    later = day.dt.offset_by(lag)
    # Three months after 30 June is the end of September, and so three after 30 September is the end of December.
    return pl.when(day == day.dt.month_end(), lag.endswith(("mo", "y"))).then(later.dt.month_end()).otherwise(later)
