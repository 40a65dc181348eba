"""The accounts as each filing shows them: XBRL facts, and the true quarters behind them."""

from datetime import date

import numpy as np
import polars as pl

from pitdb.demo.truth.accounts import Accounts
from pitdb.demo.truth.schedule import Schedule
from pitdb.demo.truth.trading import Trading
from pitdb.demo.truth.world import Array

XBRL_FROM = date(2009, 6, 15)
COVER_SHARES = "EntityCommonStockSharesOutstanding"
SHARES = "CommonStockSharesOutstanding"
BASIC_SHARES = "WeightedAverageNumberOfSharesOutstandingBasic"
DILUTED_SHARES = "WeightedAverageNumberOfDilutedSharesOutstanding"
_PER_SHARE = {"EarningsPerShareBasic": BASIC_SHARES, "EarningsPerShareDiluted": DILUTED_SHARES}
_DILUTION = 1.02
_COVER_DAYS_BEFORE_FILING = 5


class Figures:
    """Any figure for any period, from the true books (version 0) or the misstated ones (version 1)."""

    def __init__(self, versions: list[tuple[Accounts, Accounts, Accounts]], shares: Array) -> None:
        self.shares = shares
        counts = {BASIC_SHARES: shares, DILUTED_SHARES: shares * _DILUTION}
        books = [
            {"BS": sheet | {SHARES: shares}, "IS": income | counts | dict.fromkeys(_PER_SHARE, shares), "CF": cash}
            for sheet, income, cash in versions
        ]
        self.tags = [tag for accounts in books[0].values() for tag in accounts]
        self.statement = [name for name, accounts in books[0].items() for _ in accounts]
        self.units = [_unit(tag) for tag in self.tags]
        self._levels = np.array([[row for part in book.values() for row in part.values()] for book in books])
        self._totals = self._levels.cumsum(axis=2)

    def values(self, version: Array, tag: Array, quarter: Array, span: Array, basis: Array) -> Array:
        """Figures for the `span` quarters up to `quarter` (0: at its end), on a split `basis`."""

        def total(of: Array | int) -> Array:
            flow = self._totals[version, of, quarter] - self._totals[version, of, quarter - span]
            return np.asarray(np.where(span == 0, self._levels[version, of, quarter], flow))

        per_span = basis / np.maximum(span, 1)
        is_count = np.array([unit == "shares" for unit in self.units])[tag]
        values = np.where(is_count, total(tag) * per_span, total(tag)).round()
        profit = total(self.tags.index("NetIncomeLoss"))
        for name, count in _PER_SHARE.items():
            per_share = (profit / (total(self.tags.index(count)) * per_span)).round(2)
            values = np.where(tag == self.tags.index(name), per_share, values)
        return values + 0.0  # no negative zero

    def layout(self, fiscal_quarter: int) -> Array:
        """What a filing shows, as rows of tag, quarters back and span: no Q4, and cash flows year to date."""
        to_date = {(back, fiscal_quarter) for back in ((0, 4, 8) if fiscal_quarter == 4 else (0, 4))}
        periods = {
            "BS": [(0, 0), (fiscal_quarter, 0)],
            "IS": sorted(to_date if fiscal_quarter == 4 else to_date | {(0, 1), (4, 1)}),
            "CF": sorted(to_date),
        }
        return np.array([(tag, *period) for tag, name in enumerate(self.statement) for period in periods[name]])


def _unit(tag: str) -> str:
    if tag in _PER_SHARE:
        return "USD/shares"
    return "shares" if tag in (SHARES, BASIC_SHARES, DILUTED_SHARES) else "USD"


def facts(figures: Figures, plan: Schedule, path: Trading, filings: pl.DataFrame, cover: bool) -> pl.DataFrame:
    """Every fact of every filing. Per-share figures, comparatives too, are on the filing day's basis."""
    filed, ends, days = plan.statements, plan.quarters.ends, filings["filing_date"].to_numpy()
    tagged = np.flatnonzero(days >= np.datetime64(XBRL_FROM))
    layouts = {quarter: figures.layout(quarter) for quarter in range(1, 5)}
    shown = [layouts[quarter] for quarter in plan.quarters.fiscal_quarter[filed.quarter[tagged]]]
    filing = np.repeat(tagged, np.array([len(rows) for rows in shown], dtype=int))
    tag, back, span = np.concatenate([layouts[1][:0], *shown]).T
    quarter = filed.quarter[filing] - back
    heads = filings.select("cik", "accession", "form", "filing_date", "fiscal_year", "fiscal_quarter")
    body = heads[filing].with_columns(
        statement=pl.Series(figures.statement).gather(tag),
        concept=pl.Series(figures.tags).gather(tag),
        unit=pl.Series(figures.units).gather(tag),
        period_start=pl.Series(np.where(span > 0, ends[quarter - span] + 1, np.datetime64("NaT", "D"))),
        period_end=pl.Series(ends[quarter]),
        quarters=pl.Series(span),
        value=pl.Series(figures.values(filed.misstated[filing], tag, quarter, span, path.basis(days)[filing])),
    )
    if not cover:
        return body
    counted = days[tagged] - _COVER_DAYS_BEFORE_FILING
    covers = heads[tagged].with_columns(
        statement=pl.lit("CP"),
        concept=pl.lit(COVER_SHARES),
        unit=pl.lit("shares"),
        period_start=pl.lit(None, pl.Date),
        period_end=pl.Series(counted),
        quarters=pl.lit(0, pl.Int64),
        value=pl.Series((figures.shares[filed.quarter[tagged]] * path.basis(counted)).round()),
    )
    return pl.concat([covers, body])


def statements(figures: Figures, plan: Schedule, path: Trading, filings: pl.DataFrame) -> pl.DataFrame:
    """Two rows for each filing, its own quarter and its last twelve months, with a column for each tag."""
    filed, basis = plan.statements, path.basis(filings["filing_date"].to_numpy())
    tags, is_flow = np.arange(len(figures.tags))[:, None], (np.array(figures.statement) != "BS")[:, None]
    periods = []
    for period, span in (("Q", 1), ("TTM", 4)):
        values = figures.values(filed.misstated, tags, filed.quarter, span * is_flow, basis)
        heads = filings.drop("items").with_columns(
            period=pl.lit(period),
            period_start=pl.Series(plan.quarters.ends[filed.quarter - span] + 1),
            basis=pl.Series(basis),
        )
        periods.append(heads.hstack(pl.DataFrame(dict(zip(figures.tags, values, strict=True)))))
    return pl.concat(periods)
