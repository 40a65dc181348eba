"""Factors of prices and returns. A window of 21, 126, 252 or 1,260 days is 1, 6, 12 or 60 calendar months."""

import polars as pl
from polars import col

from pitdb.research.panel.factor import Factor, lag, ratio, trailing_count, trailing_sum
from pitdb.research.panel.months import last_session


def _compounded(start: int, end: int) -> pl.Expr:
    """The return from `start` months ago to `end` months ago. It needs a close at both ends, and no break between."""
    months = start - end
    is_linked = col.log_growth.is_not_null() & (col.since == col.last_date.forward_fill().shift())
    breaks = trailing_count(col.last_date.is_not_null() & ~is_linked.fill_null(False), months)
    has_close = col.last_date == last_session(col.month_end)
    has_ends = (col.security_id == col.security_id.shift(start)) & has_close.shift(start) & has_close.shift(end)
    growth = trailing_sum(col.log_growth.fill_null(0), months).shift(end)
    return pl.when(has_ends, breaks.shift(end) == 0).then(growth.exp() - 1)


def _of_the_month(statistic: pl.Expr) -> pl.Expr:
    # A break may be the month's largest move, so the other days would understate it.
    return pl.when(col.return_days >= 15, ~col.has_break).then(statistic)


def _daily_mean(total: pl.Expr, days: pl.Expr) -> pl.Expr:
    counted = trailing_count(pl.when(total.is_not_null()).then(days), 6)
    return pl.when(counted >= 60).then(trailing_sum(total, 6) / counted)


def _comoment(x: str, y: str, months: int, needed: int) -> pl.Expr:
    """The sum of products of deviations, over daily returns: `r` is the stock's and `m` the market's."""
    days = trailing_count(col.market_days, months)
    sum_x, sum_y, sum_xy = (trailing_sum(col(f"sum_{name}"), months) for name in (x, y, x + y))
    return pl.when(days >= needed).then(sum_xy - sum_x * sum_y / days)


def _beta() -> pl.Expr:
    stock, market = (
        pl.when(col.market_ret.is_not_null()).then(col.ret),
        pl.when(col.ret.is_not_null()).then(col.market_ret),
    )
    months = trailing_count(stock.is_not_null(), 60)
    x, y, xy, xx = (trailing_sum(term, 60, needed=36) for term in (market, stock, market * stock, market * market))
    return ratio(xy - x * y / months, xx - x * x / months)


def _betting_against_beta() -> pl.Expr:
    rm, rr, mm = (_comoment(x, y, 60, needed=750) for x, y in ("rm", "rr", "mm"))
    recent_rr, recent_mm = (_comoment(x, x, 12, needed=120) for x in "rm")
    return rm / (rr * mm).sqrt() * (recent_rr / recent_mm).sqrt()


def _near_high() -> pl.Expr:
    level = col.price_growth.log().cum_sum()
    below_high = (level - (level + col.high_to_close.log()).rolling_max(12, min_samples=1)).over("security_id")
    unbroken = trailing_count(col.has_break | col.has_gap, 12) == 0
    return pl.when(unbroken, col.is_trading, trailing_count(col.return_days, 12) >= 120).then(below_high.exp())


def _share_growth() -> pl.Expr:
    splits = trailing_sum(col.split.log(), 12, needed=12).exp()
    by_actions, by_filings = col.shares / lag(col.shares, 12) / splits, col.unsplit_shares / lag(col.unsplit_shares, 12)
    # An adjusted file hides the splits that no list has.
    is_adjusted = trailing_count(col.is_trading & col.close.is_null(), 13) > 0
    # Rounded, so that an unchanged count across a split is exactly zero.
    return (pl.when(is_adjusted).then(by_filings).otherwise(by_actions) - 1).round(12)


_TURNOVER = _daily_mean(col.volume / col.shares, col.volume_days)

FACTORS = (
    Factor(
        "market_equity",
        col.market_equity,
        "Close x the issuer's shares, on one split basis, in dollars.",
        sign=-1,
        paper="Banz 1981",
    ),
    Factor("ret_1_0", col.ret, "The month's total return.", sign=-1, paper="Jegadeesh 1990"),
    Factor(
        "ret_6_1",
        _compounded(6, 1),
        "Total return from 6 months ago to 1 month ago.",
        sign=1,
        paper="Jegadeesh, Titman 1993",
    ),
    Factor(
        "ret_12_1",
        _compounded(12, 1),
        "Total return from 12 months ago to 1 month ago.",
        sign=1,
        paper="Jegadeesh, Titman 1993",
    ),
    Factor("ret_12_7", _compounded(12, 7), "Total return from 12 to 7 months ago.", sign=1, paper="Novy-Marx 2012"),
    Factor(
        "ret_60_12",
        _compounded(60, 12),
        "Total return from 60 to 12 months ago.",
        sign=-1,
        paper="De Bondt, Thaler 1985",
    ),
    Factor(
        "seas_2_5an",
        pl.mean_horizontal((col.ret.shift(12 * years - 1) for years in range(2, 6)), ignore_nulls=False),
        "Mean return in the coming calendar month, 2 to 5 years back.",
        sign=1,
        paper="Heston, Sadka 2008",
    ),
    Factor(
        "prc_highprc_252d",
        _near_high(),
        "Split-adjusted close / its highest in 12 months; 120 days needed.",
        sign=1,
        paper="George, Hwang 2004",
    ),
    Factor(
        "rvol_21d",
        _of_the_month(col.ret_std),
        "Standard deviation of the month's daily returns; 15 needed.",
        sign=-1,
        paper="Ang, Hodrick, Xing, Zhang 2006",
    ),
    Factor(
        "ivol_ff3_21d",
        _of_the_month(col.residual_std),
        "The same for their residuals on market, size and value.",
        sign=-1,
        paper="Ang, Hodrick, Xing, Zhang 2006",
    ),
    Factor(
        "rmax1_21d",
        _of_the_month(col.ret_max),
        "The month's largest daily return; 15 needed.",
        sign=-1,
        paper="Bali, Cakici, Whitelaw 2011",
    ),
    Factor(
        "rskew_21d",
        _of_the_month(col.ret_skew),
        "Sample skewness of the month's daily returns; 15 needed.",
        sign=-1,
        paper="Bali, Engle, Murray 2016",
    ),
    Factor(
        "beta_60m",
        _beta(),
        "Slope of monthly returns on the market's over 60 months; 36 needed.",
        sign=-1,
        paper="Fama, MacBeth 1973",
    ),
    Factor(
        "betabab_1260d",
        _betting_against_beta(),
        "Daily correlation with the market over 60 months (750 days needed) x volatility / the market's over 12 (120).",
        sign=-1,
        paper="Frazzini, Pedersen 2014",
    ),
    Factor(
        "ami_126d",
        _daily_mean(col.price_impact, col.price_impact_days) * 1e6,
        "Mean of abs(daily return) / millions of dollars traded, over 6 months; 60 days needed.",
        sign=1,
        paper="Amihud 2002",
    ),
    Factor(
        "turnover_126d",
        _TURNOVER,
        "Mean of daily volume / that month's shares, over 6 months; 60 days needed.",
        sign=-1,
        paper="Datar, Naik, Radcliffe 1998",
    ),
    Factor(
        "dolvol_126d",
        _daily_mean(col.dollar_volume, col.volume_days),
        "Mean daily dollar volume over 6 months; 60 days needed.",
        sign=-1,
        paper="Brennan, Chordia, Subrahmanyam 1998",
    ),
    Factor(
        "zero_trades_126d",
        _daily_mean(col.zero_volume_days, col.volume_days) * 126 + (1 - _TURNOVER.clip(0, 1)).fill_null(0) / 100,
        "Bars with no volume per 126, over 6 months, plus (1 - turnover) / 100 to break ties.",
        sign=1,
        paper="Liu 2006",
    ),
    Factor(
        "div12m_me",
        ratio(
            trailing_sum(pl.when(col.dividends == 0).then(0).otherwise(col.dividends * col.shares), 12, needed=12),
            col.market_equity,
        ),
        "12 months of dividends per share x that month's shares, / market equity.",
        sign=1,
        paper="Litzenberger, Ramaswamy 1979",
    ),
    Factor(
        "chcsho_12m",
        _share_growth(),
        "Growth of split-adjusted shares in 12 months.",
        sign=-1,
        paper="Pontiff, Woodgate 2008",
    ),
    Factor(
        "announcement_return",
        col.announcement_return,
        "Sum of daily returns less the market's, from 2 days before the last report's reaction day to 1 after; "
        "kept for 6 months.",
        sign=1,
        paper="Chan, Jegadeesh, Lakonishok 1996",
    ),
)
