"""A factor, and the few operations that most factors are made of."""

import re
from dataclasses import KW_ONLY, dataclass

import polars as pl

from pitdb.errors import UsageError

YEARS_OF_HISTORY = 5


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of the factor panel.

    The expression sees one row for each stock and month, in order and with no month left out, five years back.
    So `.shift(12).over("security_id")` is a year ago, and `.rank().over("month_end")` ranks one month's stocks.
    `sign` is the published direction of later returns: 1, -1, or 0 for none.
    `allow_high_ic` lets it into the panel although it predicts the label better than a real factor could.
    """

    name: str
    expression: pl.Expr
    definition: str
    _: KW_ONLY
    sign: int = 0
    paper: str = ""
    allow_high_ic: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,62}", self.name):
            raise UsageError(f"{self.name!r} cannot name a factor: use lower-case letters, digits and underscores.")
        if not isinstance(self.expression, pl.Expr):
            raise UsageError(
                f"The factor {self.name} needs a Polars expression, like pl.col('cash') / pl.col('assets')."
            )

    @property
    def column(self) -> pl.Expr:
        """A number, or null where there is no finite one."""
        value = self.expression.cast(pl.Float64)
        return value.replace([float("inf"), float("-inf")], None).fill_nan(None).alias(self.name)


def lag(value: pl.Expr, months: int) -> pl.Expr:
    return value.shift(months).over("security_id")


def trailing_sum(value: pl.Expr, months: int, *, needed: int = 1) -> pl.Expr:
    """The sum over this month and those before it. Null with fewer than `needed` values."""
    return value.rolling_sum(months, min_samples=needed).over("security_id")


def trailing_count(count: pl.Expr, months: int) -> pl.Expr:
    """`trailing_sum` of whole numbers, far faster. A panel row has five years of its own stock's months before it."""
    return count.cast(pl.Int64).rolling_sum(months, min_samples=1)


def ratio(numerator: pl.Expr, denominator: pl.Expr) -> pl.Expr:
    """The quotient, or null unless the denominator is positive: a loss over negative equity is no profit."""
    return pl.when(denominator > 0).then(numerator / denominator)
