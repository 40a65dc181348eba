"""The annual and quarterly files. Their figures may have been restated since, so they are not point-in-time."""

import polars as pl
from polars import col

from pitdb.datasets.vendor_statements import COMPANY_LINKS, LINE_ITEMS
from pitdb.errors import UnreadableFile
from pitdb.sources import line_items
from pitdb.sources.capture import Capture
from pitdb.sources.compustat.codes import having
from pitdb.sources.compustat.link import is_link, links_in
from pitdb.sources.compustat.provider import COMPUSTAT, company_id
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.lags import lagged
from pitdb.symbols import canonical
from pitdb.tabular import header_of, numbers_in, read_table, to_dates

_MILLION = 1e6
# By the annual names. A quarterly one ends in q, or in y if it is for the year to date.
_STATEMENTS = {
    "balance": {
        "cash": pl.coalesce("ch", col.che - col.ivst.fill_null(0)),
        "short_term_investments": pl.coalesce("ivst", col.che - col.ch),
        "receivables": col.rect,
        "inventory": col.invt,
        "current_assets": col.act,
        "ppe_net": col.ppent,
        "goodwill": col.gdwl,
        "assets": col.at,
        "current_liabilities": col.lct,
        "short_term_debt": col.dlc,
        "long_term_debt": col.dltt,
        "deferred_taxes": col.txditc,
        "liabilities": col("lt"),
        # Both in Fama and French's order of preference.
        "preferred_stock": pl.coalesce("pstkrv", "pstkl", "pstk"),
        "equity": pl.coalesce(
            "seq", col.ceq + pl.coalesce("pstk", "pstkl", "pstkrv", 0), col.at - col("lt") - col.mib.fill_null(0)
        ),
        "retained_earnings": col.re,
        "noncontrolling_interest": col.mib,
        "shares_outstanding": col.csho,
    },
    "income": {
        "revenue": pl.coalesce("revt", "sale"),
        "cost_of_revenue": col.cogs,
        "rd_expense": col.xrd,
        "sga_expense": col.xsga,
        "operating_income": col.oiadp,
        "depreciation_amortization": col.dp,
        "interest_expense": col.xint,
        "pretax_income": col.pi,
        "income_tax": col.txt,
        "net_income": col.ni,
        "eps_basic": col.epspx,
        "eps_diluted": col.epsfx,
    },
    "cash_flow": {
        "operating_cash_flow": col.oancf,
        "capex": col.capx,
        "dividends_paid": col.dv,
        "buybacks": col.prstkc,
        "stock_issued": col.sstk,
    },
}
_PER_SHARE = ("epspx", "epsfx")
_ANNUAL = {
    statement: sorted({name for value in items.values() for name in value.meta.root_names()})
    for statement, items in _STATEMENTS.items()
}
_QUARTERLY = {
    name: name + ("y" if statement == "cash_flow" else "q") for statement, names in _ANNUAL.items() for name in names
}
# Financial firms come a second time in another format.
_SCREENS = {"indfmt": ["INDL"], "datafmt": ["STD"], "consol": ["C"], "popsrc": ["D"]}
_HEADING = ("tic", "cik", "curcd", "curcdq", "rdq", "fqtr", "datafqtr")
_EXPECTED = ("gvkey", "datadate", *_SCREENS, *_HEADING, *_QUARTERLY, *_QUARTERLY.values())
_DAYS_IN_A_QUARTER = (80, 100)


@endpoint(
    COMPUSTAT,
    yields=(LINE_ITEMS, COMPANY_LINKS),
    recognises=lambda capture: {"gvkey", "datadate"} <= header_of(capture.file, _EXPECTED),
    symbols_of="capture_day",
)
def statements(capture: Capture) -> Parsed:
    """Without `curcd`, the currency is not known: some of these companies report in Canadian dollars."""
    text = having(read_table(capture.body, _EXPECTED), _SCREENS)
    is_quarterly = not set(text.columns).isdisjoint(_QUARTERLY.values())
    if not is_quarterly and set(text.columns).isdisjoint(_QUARTERLY):
        raise UnreadableFile("it has none of the Compustat items that pitdb reads, such as at, seq, revt or ni")
    if is_link(set(text.columns)):  # The merged database repeats the link on each row.
        yield COMPANY_LINKS, links_in(text)
    rows = _periods(text, capture, is_quarterly=is_quarterly)
    if not is_quarterly:
        yield LINE_ITEMS, line_items.from_columns(rows, _STATEMENTS)
        return
    cash_flow = {"cash_flow": _STATEMENTS["cash_flow"]}
    yield LINE_ITEMS, line_items.from_columns(rows.with_columns(period=pl.lit("YTD")), cash_flow)
    yield LINE_ITEMS, line_items.from_columns(_with_quarterly_cash_flows(rows), _STATEMENTS)


def _periods(text: pl.DataFrame, capture: Capture, *, is_quarterly: bool) -> pl.DataFrame:
    """The heading of each row, and its figures in whole units under their annual names."""
    written = _QUARTERLY if is_quarterly else {name: name for name in _QUARTERLY}
    figures = (
        (values if name in _PER_SHARE else (values * _MILLION).round(2)).alias(name)
        for name, values in zip(written, numbers_in(text, written.values()), strict=True)
    )
    text = text.with_columns(pl.lit(None, pl.String).alias(name) for name in _HEADING if name not in text.columns)
    company = company_id(col.gvkey)
    return text.select(
        *figures,
        "cik",
        company=company,
        symbol=pl.coalesce(canonical(col.tic), company),
        layout=pl.lit("restated"),
        is_restated=True,
        period=pl.lit("Q" if is_quarterly else "FY"),
        period_end=to_dates(text, "datadate"),
        currency=pl.coalesce("curcdq", "curcd"),
        filing_date=to_dates(text, "rdq"),
        quarter=pl.coalesce(col.fqtr.str.head(1), col.datafqtr.str.tail(1)).cast(pl.Int8, strict=False),
    ).with_columns(lagged_date=lagged(col.period_end, capture))


def _with_quarterly_cash_flows(rows: pl.DataFrame) -> pl.DataFrame:
    """The year to date less the quarter before's, where the export says which quarter each is."""
    follows = (
        (col.company == col.company.shift())
        & (col.quarter == col.quarter.shift() + 1)
        & col.period_end.diff().dt.total_days().is_between(*_DAYS_IN_A_QUARTER)
    )
    return rows.sort("company", "period_end", "quarter").with_columns(
        pl.when(col.quarter == 1).then(name).when(follows).then(col(name).diff()) for name in _ANNUAL["cash_flow"]
    )
