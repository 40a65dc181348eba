"""What funds hold, who entered and left the S&P 500, and what members of Congress traded."""

from collections.abc import Iterator

import polars as pl

from pitdb.datasets.custom import INDEX_RECORDS, SP500
from pitdb.datasets.portfolios import DISCLOSED_TRADES, FUND_POSITIONS, INDEX_MOVES
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, WEEKLY, Crawl, Params, Scope, each_symbol, once
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fmp.provider import FMP, STABLE, V3, current_symbol_endpoint, is_listed_abroad, next_page
from pitdb.sources.index_records import changes_of
from pitdb.sources.records import acceptance_time, date_part, has_fields, read_records
from pitdb.symbols import canonical, canonical_symbol

_POSITION = {"name": "name", "isin": "isin", "cusip": "cusip"}
_HOLDINGS = _POSITION | {
    "fund": "symbol",
    "held": "asset",
    "security_cusip": "securityCusip",
    "shares": "sharesNumber",
    "value": "marketValue",
    "percent": "weightPercentage",
    "updated_at": "updatedAt",
    "updated": "updated",
}
_DISCLOSURE = _POSITION | {
    "held": "symbol",
    "date": "date",
    "accepted": "acceptedDate",
    "shares": "balance",
    "units": "units",
    "value": "valUsd",
    "percent": "pctVal",
}
_TRADES = {
    "symbol": "symbol",
    "first_name": "firstName",
    "last_name": "lastName",
    "owner": "owner",
    "asset_type": "assetType",
    "transaction_type": "type",
    "transaction_date": "transactionDate",
    "disclosure_date": "disclosureDate",
    "amount": "amount",
    "url": "link",
}


def _each_fund(scope: Scope) -> list[Params]:
    funds = scope.table("security").filter(kind="fund").select("security_id")
    held = scope.table("symbol_history").filter(pl.col("end_date").is_null()).join(funds, on="security_id")
    symbols = set(held.collect()["symbol"])
    return [params for params in each_symbol(scope) if params["symbol"] in symbols]


def _each_fund_and_quarter(scope: Scope) -> Iterator[Params]:
    """The last four quarters: a disclosure comes two months after its date."""
    current = scope.today.year * 4 + (scope.today.month - 1) // 3
    for fund in _each_fund(scope):
        for year, quarter in (divmod(current - back, 4) for back in range(1, 5)):
            yield {**fund, "year": str(year), "quarter": str(quarter + 1)}


@current_symbol_endpoint(
    f"{STABLE}etf/holdings?symbol={{symbol}}",
    f"{V3}etf-holder/{{symbol}}",
    yields=(FUND_POSITIONS,),
    recognises=has_fields("asset", "sharesNumber"),
    crawl=Crawl(_each_fund, refresh=WEEKLY, priority=80, paid=True),
)
def etf_holdings(capture: Capture) -> Parsed:
    if (rows := read_records(capture, _HOLDINGS)).height:
        updated = date_part(pl.coalesce("updated_at", "updated")).max()
        rows = rows.with_columns(cusip=pl.coalesce("cusip", "security_cusip"), date=updated)
        yield FUND_POSITIONS, _positions(rows, capture.symbol(rows["fund"][0]))


@current_symbol_endpoint(
    f"{STABLE}funds/disclosure?symbol={{symbol}}&year={{year}}&quarter={{quarter}}",
    yields=(FUND_POSITIONS,),
    recognises=has_fields("valUsd", "pctVal"),
    crawl=Crawl(_each_fund_and_quarter, refresh=MONTHLY, priority=85, paid=True),
)
def fund_disclosure(capture: Capture) -> Parsed:
    # A bond's balance is its principal, and only `NS` counts shares.
    rows = read_records(capture, _DISCLOSURE).with_columns(
        pl.when(pl.col("units") == "NS").then("shares"), accepted_at=acceptance_time(pl.col("accepted"))
    )
    yield FUND_POSITIONS, _positions(rows, capture.symbol())


def _positions(rows: pl.DataFrame, fund: str) -> pl.DataFrame:
    held = pl.col("held")
    return rows.with_columns(
        fund=pl.lit(canonical_symbol(fund)),
        symbol=pl.when(~is_listed_abroad(held)).then(canonical(held)),
        name=pl.coalesce("name", held),
    )


@endpoint(
    FMP,
    f"{STABLE}historical-sp500-constituent",
    yields=(INDEX_MOVES, INDEX_RECORDS),
    recognises=has_fields("addedSecurity", "removedTicker"),
    crawl=Crawl(once, refresh=WEEKLY, priority=70, paid=True),
)
def sp500_changes(capture: Capture) -> Parsed:
    """Of its two dates, which can disagree, the later is taken. A lone removal repeats its symbol as `symbol`."""
    fields = {"added": "symbol", "removed": "removedTicker", "added_name": "addedSecurity", "reason": "reason"}
    rows = read_records(capture, {**fields, "date": "date", "in_words": "dateAdded"}).with_columns(
        pl.when(pl.col("added_name").is_not_null()).then("added"),
        date=pl.max_horizontal("date", pl.col("in_words").str.to_date("%B %d, %Y", strict=False).cast(pl.String)),
    )
    moves = rows.unpivot(["added", "removed"], index=["date", "reason"], variable_name="change").drop_nulls("value")
    moves = moves.with_columns(symbol=canonical(pl.col("value")))
    yield INDEX_MOVES, moves.with_columns(index_name=pl.lit("S&P 500"))
    yield (
        INDEX_RECORDS,
        changes_of(SP500, moves.rename({"change": "record"}), capture.day if capture.is_dated else None),
    )


@current_symbol_endpoint(
    f"{STABLE}{{chamber}}-trades?symbol={{symbol}}",
    f"{STABLE}{{chamber}}-trades-by-id",
    yields=(DISCLOSED_TRADES,),
    recognises=has_fields("disclosureDate", "transactionDate"),
    crawl=Crawl(
        lambda scope: ({**params, "chamber": name} for params in each_symbol(scope) for name in ("senate", "house")),
        refresh=WEEKLY,
        priority=88,
        paid=True,
        follow=next_page("congress_trades"),
    ),
)
def congress_trades(capture: Capture) -> Parsed:
    """An amount is a range, such as `$1,001 - $15,000` or `Over $50,000,000`."""
    amount = pl.col("amount").str.replace_all(",", "")
    chamber = pl.coalesce(pl.col("url").str.extract(r"(senate|house)\.gov"), pl.lit(capture.params.get("chamber")))
    rows = read_records(capture, _TRADES).with_columns(
        member=pl.concat_str("first_name", "last_name", separator=" ", ignore_nulls=True),
        chamber=chamber,
        amount_low=amount.str.extract(r"\$(\d+)"),
        amount_high=amount.str.extract(r"-\s*\$(\d+)"),
    )
    yield DISCLOSED_TRADES, rows
