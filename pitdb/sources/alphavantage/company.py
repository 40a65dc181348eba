"""The overview, income statements and share counts. None of them says when a figure became public."""

import msgspec
import polars as pl

from pitdb.datasets.profiles import METRICS, PROFILES
from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.sources.alphavantage.provider import ALPHA_VANTAGE, QUERY, current_symbol_endpoint
from pitdb.sources.alphavantage.replies import has_field, read_rows
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, Crawl, each_symbol
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.line_items import standardized
from pitdb.sources.records import has_fields, read_records
from pitdb.sources.wide_records import figures, metrics
from pitdb.symbols import canonical_symbol

_PROFILE = {name: name.title() for name in PROFILES.columns} | {"website": "OfficialSite"}
_PERIODS = {"annualReports": "FY", "quarterlyReports": "Q"}
_HEADING = {"period_end": "fiscalDateEnding", "currency": "reportedCurrency"}
_SHARES = ("shares_outstanding_basic", "shares_outstanding_diluted")
_QUARTERLY = 3 * MONTHLY


@endpoint(
    ALPHA_VANTAGE,
    f"{QUERY}OVERVIEW&symbol={{symbol}}",
    yields=(PROFILES, METRICS),
    recognises=has_fields("Symbol", "AssetType"),
    crawl=Crawl(each_symbol, refresh=_QUARTERLY, priority=88),
)
def overview(capture: Capture) -> Parsed:
    yield PROFILES, read_records(capture, _PROFILE)
    record = capture.json(dict[str, object])
    yield METRICS, metrics([record], {"symbol": "Symbol"}, without=("CIK",))


@current_symbol_endpoint(
    f"{QUERY}INCOME_STATEMENT&symbol={{symbol}}",
    yields=(LINE_ITEMS,),
    recognises=has_fields("fiscalDateEnding", "totalRevenue"),
    crawl=Crawl(each_symbol, refresh=_QUARTERLY, priority=90),
)
def income_statements(capture: Capture) -> Parsed:
    reply = msgspec.json.decode(capture.body)
    symbol = canonical_symbol(capture.symbol(reply.get("symbol")))
    for part, period in _PERIODS.items():
        rows = figures(((report, report) for report in reply.get(part, ())), _HEADING)
        yield LINE_ITEMS, standardized(rows, "income").with_columns(symbol=pl.lit(symbol), period=pl.lit(period))


@endpoint(
    ALPHA_VANTAGE,
    f"{QUERY}SHARES_OUTSTANDING&symbol={{symbol}}",
    yields=(METRICS,),
    recognises=has_field("shares_outstanding_basic"),
    crawl=Crawl(each_symbol, refresh=_QUARTERLY, priority=92),
)
def shares_outstanding(capture: Capture) -> Parsed:
    yield METRICS, read_rows(capture, ("date", *_SHARES)).unpivot(index=["symbol", "date"], variable_name="metric")
