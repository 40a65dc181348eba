"""The figures that tell whether a release is fit for a study."""

import polars as pl
from polars import col

from pitdb.contract.ordering import join_latest
from pitdb.reader.stored import Stored
from pitdb.research.panel.factors import FACTORS
from pitdb.research.panel.months import months_after
from pitdb.tables.large_moves import WITHHELD

FRENCH_NAMES = {"market_equity": "smb", "be_me": "hml", "ope_be": "rmw", "at_gr1": "cma", "ret_12_1": "mom"}
FEWEST_STOCKS = 9
_SIGNS = {factor.name: factor.sign for factor in FACTORS}


def features_of(stored: Stored) -> list[str]:
    return [column.name for column in stored.release.table("factor_panel").columns if column.role == "feature"]


def factor_coverage(stored: Stored) -> pl.DataFrame:
    """By `year`: the panel's `rows`, and the share of them that has each factor."""
    by_year = stored.history("factor_panel").group_by(year=col.month_end.dt.year())
    return by_year.agg(col(features_of(stored)).count() / pl.len(), rows=pl.len()).sort("year").collect()


def large_moves(stored: Stored) -> pl.DataFrame:
    """Each with its `symbol` and `is_withheld`, the largest first."""
    if "large_moves" not in stored.release.tables:  # An older release.
        return pl.DataFrame(schema={"date": pl.Date, "move": pl.Float64, "is_withheld": pl.Boolean})
    spans = stored.history("symbol_history").select("security_id", "symbol", "start_date")
    moves = join_latest(stored.history("large_moves"), spans, "date", "start_date", by="security_id")
    return (
        moves.with_columns(is_withheld=col.verdict.is_in(WITHHELD))
        .sort(-col.move.log1p().abs(), "security_id")
        .collect()
    )


def long_short(stored: Stored, factor: str) -> pl.DataFrame:
    """By `month`: the `ret` of the factor's top third less its bottom third, equally weighted, and `french`'s.

    It is long the side that the literature expects to win.
    """
    share = ((col(factor).rank() - 0.5) / pl.len()).over("month_end")
    top, bottom = (col.fwd_ret_1m.filter(side).mean() for side in (col.share > 2 / 3, col.share < 1 / 3))
    # The thirds are drawn before any label is looked at, as they could have been at the time.
    returns = (
        stored.history("factor_panel")
        .filter("is_trading")
        .select("month_end", factor, "fwd_ret_1m")
        .drop_nulls(factor)
        .with_columns(share=share)
        .group_by(month=months_after(col.month_end, 1))
        .agg(ret=pl.when(pl.len() >= FEWEST_STOCKS).then((top - bottom) * (_SIGNS.get(factor) or 1)))
    )
    published = stored.history("factor_returns").filter(
        col.superseded_at.is_null(), frequency="monthly", factor=FRENCH_NAMES.get(factor, "")
    )
    joined = returns.drop_nulls().join(published.select(month="date", french="value"), on="month", how="left")
    return joined.sort("month").collect()
