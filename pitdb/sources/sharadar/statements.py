"""SF1. The AR dimensions are as reported, and dated by their filings; the MR ones are restated."""

import polars as pl
from polars import col

from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.sources import line_items
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.lags import lagged
from pitdb.sources.sharadar.provider import SHARADAR
from pitdb.symbols import canonical_column
from pitdb.tabular import header_of, numbers_in, read_batches, to_dates

_STATEMENTS = {
    "balance": {
        "cash": col.cashneq,
        "short_term_investments": col.investmentsc,
        "receivables": col.receivables,
        "inventory": col.inventory,
        "current_assets": col.assetsc,
        "ppe_net": col.ppnenet,
        "assets": col.assets,
        "current_liabilities": col.liabilitiesc,
        "short_term_debt": col.debtc,
        "long_term_debt": pl.coalesce("debtnc", col.debt - col.debtc.fill_null(0)),
        "liabilities": col.liabilities,
        "retained_earnings": col.retearn,
        "equity": col.equity,
        "shares_outstanding": col.sharesbas,
    },
    "income": {
        "revenue": col.revenue,
        "cost_of_revenue": col.cor,
        "gross_profit": col.gp,
        "rd_expense": col.rnd,
        "sga_expense": col.sgna,
        "operating_income": col.opinc,
        "interest_expense": col.intexp,
        "pretax_income": col.ebt,
        "income_tax": col.taxexp,
        "net_income": col.netinc,
        "eps_basic": col.eps,
        "eps_diluted": col.epsdil,
        "shares_basic": col.shareswa,
        "shares_diluted": col.shareswadil,
    },
    "cash_flow": {
        "operating_cash_flow": col.ncfo,
        "depreciation_amortization": col.depamor,
        "capex": -col.capex,
        "dividends_paid": -col.ncfdiv,
        # It gives only the net of these two.
        "buybacks": (-col.ncfcommon).clip(lower_bound=0),
        "stock_issued": col.ncfcommon.clip(lower_bound=0),
    },
}
_FIGURES = sorted(
    {name for items in _STATEMENTS.values() for value in items.values() for name in value.meta.root_names()}
)
_MARKS = {"ticker", "dimension", "reportperiod"}
_EXPECTED = (*sorted(_MARKS), "datekey", "date", "fxusd", *_FIGURES)
_PERIODS = {"Q": "Q", "Y": "FY", "T": "TTM"}
_BATCH_BYTES = 16 << 20


@endpoint(
    SHARADAR,
    yields=(LINE_ITEMS,),
    recognises=lambda capture: header_of(capture.file, _EXPECTED) >= _MARKS,
    symbols_of="capture_day",
)
def sf1(capture: Capture) -> Parsed:
    for text in read_batches(capture.file, _EXPECTED, batch_bytes=_BATCH_BYTES):
        *figures, to_dollars = numbers_in(text, [*_FIGURES, "fxusd"])
        is_restated, dimension = (
            col.dimension.str.to_uppercase().str.starts_with("MR"),
            col.dimension.str.to_uppercase(),
        )
        filed = next((to_dates(text, name) for name in ("datekey", "date") if name in text.columns), None)
        rows = text.select(
            *figures,
            symbol=canonical_column(text["ticker"]),
            layout=pl.when(is_restated).then(pl.lit("restated")).otherwise(pl.lit("standardized")),
            is_restated=is_restated,
            period=dimension.str.extract("^[AM]R(.)$").replace_strict(_PERIODS, default=None),
            period_end=to_dates(text, "reportperiod"),
            currency=pl.when(pl.lit(to_dollars) == 1).then(pl.lit("USD")),
            filing_date=pl.when(~is_restated).then(pl.lit(filed)).cast(pl.Date),
        )
        yield (
            LINE_ITEMS,
            line_items.from_columns(rows.with_columns(lagged_date=lagged(col.period_end, capture)), _STATEMENTS),
        )
