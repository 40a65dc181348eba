"""Share counts and market equity. A count is used only if the public float and the books can live with it."""

import polars as pl
from polars import col

from pitdb.clock.instants import day_of
from pitdb.contract.statuses import first_that_holds
from pitdb.contract.step import Inputs
from pitdb.identity.contracts import SECURITY
from pitdb.research.panel.floats import FLOATED_SHARES
from pitdb.research.panel.months import EXPIRY_MONTHS, STOCK_MONTH, last_session, latest, months_after, stands
from pitdb.research.panel.share_basis import ShareBasis
from pitdb.research.panel.share_classes import equivalent_shares
from pitdb.research.panel.unsplit_closes import with_unsplit_shares
from pitdb.tables.balance_checks import BALANCE_CHECKS
from pitdb.tables.class_shares import CLASS_SHARES
from pitdb.tables.fundamentals import FUNDAMENTALS
from pitdb.tables.prices import PRICES
from pitdb.tables.share_changes import SHARE_CHANGES

_FOREIGN_FORMS = "^(20-F|6-K|F-)"
# Below this, the count is in units of another class than the one priced, as with Berkshire's A and B shares.
_LEAST_PRICE_TO_BOOK = 0.005
# Buybacks since the float's day can take a count below it. Insiders rarely hold over 92%.
_FLOAT_MULTIPLES = (0.6, 12)
_FLOAT_MULTIPLES_OF_A_RECEIPT = (0.6, 1.7)
_LARGEST_DILUTION = 30
_SANE_PRICE_TO_ASSETS = (0.01, 30)
_FLOAT_EXPIRY_MONTHS = 24
_SAME_REPORT = pl.duration(days=45)


def with_market_equity(rows: pl.LazyFrame, inputs: Inputs, basis: ShareBasis) -> pl.LazyFrame:
    """Adds `shares`, `market_equity` and its status: the worth of all the issuer's classes."""
    rows = rows.collect().lazy()
    stocks = rows.select(*STOCK_MONTH, "cik", "cutoff_at", "close", "unsplit_close", "currency", "equity", "assets")
    counts = _standing_counts(stocks, inputs, basis).join(_floats(stocks, inputs, basis), on=STOCK_MONTH, how="left")
    receipts = inputs[SECURITY].collect().to_series().implode()
    judged = counts.with_columns(is_receipt=col.security_id.is_in(receipts)).pipe(_judged)
    # Only a count of the newest report may stand in for its cover's: an older one would miss an issue of shares.
    recent = judged.filter(
        col.available_at >= col.available_at.filter(~col.is_average).max().over(STOCK_MONTH) - _SAME_REPORT
    )
    ranked = recent.with_columns(
        is_sound=col.fault.is_null(), is_counted=~col.is_average, by_class=col.only_in.is_not_null()
    )
    chosen = latest(
        ranked, STOCK_MONTH, "is_sound", "is_counted", "period_end", "by_class", "available_at", "period_start"
    ).select(
        *STOCK_MONTH,
        pl.when("is_sound").then(col("shares", "unsplit_shares", "market_equity")),
        "fault",
        "agrees_with_float",
        shares_date=pl.when("is_sound").then("period_end"),
        shares_at=pl.when("is_sound").then("available_at"),
    )
    has_value = col.market_equity.is_not_null()
    statuses = {
        "agrees_with_float": has_value & col.agrees_with_float,
        "unchecked": has_value,
        "no_price": col.close.is_null() & col.unsplit_close.is_null(),
        "no_count": col.shares_date.is_null(),
    }
    status = pl.coalesce("fault", first_that_holds(statuses, otherwise="split_unknown"))
    return rows.join(chosen, on=STOCK_MONTH, how="left").with_columns(market_equity_status=status)


def _standing_counts(stocks: pl.LazyFrame, inputs: Inputs, basis: ShareBasis) -> pl.LazyFrame:
    """Every count that stood at each cutoff, with its `shares` on that month end's split basis."""
    counts = (
        inputs[FUNDAMENTALS]
        .filter(col.item.is_in(["shares_outstanding", "shares_basic"]))
        .join(
            inputs[BALANCE_CHECKS].filter(col.form.str.contains(_FOREIGN_FORMS)).unique("accession"),
            on="accession",
            how="left",
        )
        .select(
            *("cik", "period_start", "period_end", "split_basis_date", "value", "available_at", "superseded_at"),
            is_average=col.item == "shares_basic",
            is_foreign=col.form.is_not_null(),
        )
    )
    by_class = equivalent_shares(stocks, inputs[CLASS_SHARES], inputs[PRICES]).select(
        "security_id",
        "available_at",
        only_in="month_end",
        period_end="date",
        split_basis_date="date",
        value="equivalents",
        is_average=False,
        is_foreign=False,
    )
    of_stocks = stocks.select("security_id", "cik").unique().join(counts, on="cik")
    of_stocks = with_unsplit_shares(pl.concat([of_stocks, by_class], how="diagonal"), inputs[SHARE_CHANGES])
    # A count from before a split, filed after it, may or may not have been restated for it.
    unambiguous = basis.between(of_stocks, col.split_basis_date, day_of(col.available_at)).filter(splits=1)
    lasts = (
        pl.when("is_average")
        .then(months_after(col.period_end, 6))
        .otherwise(months_after(col.period_end, EXPIRY_MONTHS))
    )
    current = stocks.join(
        unambiguous.drop("splits", "new_shares").with_columns(lasts=lasts).rename({"cik": "counted_cik"}),
        on="security_id",
    ).filter(stands(), col.lasts >= col.month_end, (col.counted_cik == col.cik) | (col.only_in == col.month_end))
    return basis.between(current, col.split_basis_date, last_session(col.month_end)).with_columns(
        shares=col.value * col.new_shares
    )


def _floats(stocks: pl.LazyFrame, inputs: Inputs, basis: ShareBasis) -> pl.LazyFrame:
    """The latest float that was public at each cutoff, in shares of that month end's split basis."""
    known = stocks.join(inputs[FLOATED_SHARES], on=["security_id", "cik"]).filter(
        col.available_at <= col.cutoff_at, months_after(col.float_date, _FLOAT_EXPIRY_MONTHS) >= col.month_end
    )
    return basis.between(latest(known, STOCK_MONTH, "float_date"), col.float_date, last_session(col.month_end)).select(
        *STOCK_MONTH, "unsplit_floated", floated=col.floated * col.new_shares
    )


def _judged(counts: pl.LazyFrame) -> pl.LazyFrame:
    """Adds each count's `market_equity`, and its `fault` if it has one."""
    by_adjusted = pl.when(col.shares.is_not_null()).then(col.unsplit_close * col.unsplit_shares)
    counts = counts.with_columns(
        market_equity=pl.coalesce(col.close * col.shares, by_adjusted),
        multiple=pl.coalesce(col.shares / col.floated, col.unsplit_shares / col.unsplit_floated),
    )
    least, most = _FLOAT_MULTIPLES
    in_dollars = col.currency == "USD"
    # Filers often tag the float in thousands or millions.
    is_mistyped = (col.market_equity / col.assets).is_between(*_SANE_PRICE_TO_ASSETS) & pl.any_horizontal(
        (col.multiple * scale).is_between(least, most) for scale in (1e-6, 1e-3, 1e3, 1e6)
    )
    agrees = col.multiple.is_between(least, most)
    # A count may have grown since the float's day, if the count of that time fits.
    has_grown = agrees.any().over(STOCK_MONTH) & col.multiple.is_between(most, most * _LARGEST_DILUTION)
    faults = {
        "receipt": (col.is_foreign | col.is_receipt)
        & ~col.multiple.is_between(*_FLOAT_MULTIPLES_OF_A_RECEIPT).fill_null(False),
        "contradicts_float": ~agrees & ~has_grown & ~is_mistyped.fill_null(False),
        "contradicts_books": in_dollars & (col.market_equity < col.equity * _LEAST_PRICE_TO_BOOK),
    }
    return counts.with_columns(fault=first_that_holds(faults), agrees_with_float=agrees)
