import io
import json
from datetime import date

import polars as pl
import pytest

from pitdb.crawl.request import Request
from pitdb.datasets.analysts import ESTIMATES, RATINGS
from pitdb.datasets.earnings import VENDOR_REPORTS
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.options import CONTRACT_QUOTES
from pitdb.datasets.portfolios import FUND_POSITIONS, INDEX_MOVES
from pitdb.datasets.prices import ACTIONS, BARS
from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.demo import render, simulate
from pitdb.demo.wire.fmp_research import FUND
from pitdb.errors import UnreadableFile
from pitdb.identity.contracts import SECURITY, SYMBOL_HISTORY
from pitdb.ingest.casting import typed
from pitdb.sources.alphavantage.provider import ALPHA_VANTAGE
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Scope
from pitdb.sources.endpoint import Cause
from pitdb.sources.finnhub import calendars as finnhub_calendars
from pitdb.sources.finnhub import sentiment
from pitdb.sources.finnhub.provider import FINNHUB
from pitdb.sources.fmp import analysts, calendars, portfolios, statements
from pitdb.sources.fmp.provider import FMP
from pitdb.sources.registry import endpoint_named, endpoints, identify
from pitdb.tables.economic_series import ECONOMIC_SERIES
from pitdb_tests.support import CAPTURED_AT, ORIGIN, frame, parsed


def as_json(*records):
    return json.dumps(records).encode()


@pytest.mark.parametrize(
    ("provider", "status", "body", "cause"),
    [
        (FMP, 402, b"Premium Query Parameter: not under your subscription", Cause.NOT_PAID),
        (FMP, 200, b'{"Error Message": "Limit Reach . Please upgrade"}', Cause.QUOTA),
        (ALPHA_VANTAGE, 200, b"{}", Cause.UNKNOWN),
        (FMP, 401, b"", Cause.BAD_KEY),
        (FINNHUB, 200, b'{"error":"You don\'t have access to this resource."}', Cause.NOT_PAID),
    ],
)
def test_refusals_are_told_apart(provider, status, body, cause):
    assert provider.refusal(status, body).cause is cause


def test_data_that_quotes_a_refusal_is_still_data():
    assert FMP.refusal(200, as_json({"title": "Limit Reach"})) is None


def test_an_unknown_notice_is_not_read_as_a_row():
    with pytest.raises(UnreadableFile, match="none of the expected fields"):
        parsed(analysts.grades, b'{"Error Message": "Something new"}', RATINGS)


def test_a_copy_of_the_secs_filings_is_declined_with_the_reason():
    with pytest.raises(UnreadableFile, match="reads from the SEC"):
        identify(Capture(io.BytesIO(as_json({"reportingCik": "1", "securitiesTransacted": 2})), CAPTURED_AT))


def test_a_statement_has_one_sign_for_capex_no_zeros_and_the_filer_of_its_link():
    heading = {"symbol": "AB-C", "date": "2020-12-31", "period": "Q4", "cik": "0000000009", "calendarYear": "2020"}
    heading |= {"acceptedDate": "2021-02-01 00:00:00", "link": "https://www.sec.gov/Archives/edgar/data/5/x"}
    body = as_json(heading | {"operatingCashFlow": 9, "capitalExpenditure": -4, "inventory": 1, "interestPaid": 0})
    rows, _ = parsed(statements.statements, body, LINE_ITEMS)
    assert dict(rows.select("item", "value").rows()) == {"operating_cash_flow": 9, "capex": 4, "change_in_inventory": 1}
    shared = rows.select("symbol", "cik", "period", "filing_date", "accepted_at").unique().rows()
    assert shared == [("AB.C", 5, "Q", date(2021, 2, 1), None)]


def test_a_foreign_listing_is_not_taken_for_a_share_class():
    body = as_json(*({"symbol": symbol, "date": "2021-01-28"} for symbol in ("AB-V", "AB.V")))
    rows, log = parsed(calendars.earnings_calendar, body, VENDOR_REPORTS)
    assert (rows["symbol"].to_list(), log["reason"].to_list()) == (["AB.V"], ["it is listed outside the US"])


def test_a_holding_without_a_symbol_is_not_the_fund_itself():
    body = as_json({"asset": "", "name": "Cash", "sharesNumber": 1, "updated": "2021-01-28 01:00:00"})
    rows, _ = parsed(portfolios.etf_holdings, body, FUND_POSITIONS, symbol="FUND")
    assert rows.select("fund", "symbol").rows() == [("FUND", None)]


def test_an_index_change_takes_the_later_of_its_dates():
    change = {"symbol": "IN", "addedSecurity": "In", "removedTicker": "OUT"}
    body = as_json(change | {"date": "2021-01-03", "dateAdded": "January 4, 2021"})
    rows, _ = parsed(portfolios.sp500_changes, body, INDEX_MOVES)
    day = date(2021, 1, 4)
    assert rows.select("symbol", "change", "date").rows() == [("IN", "added", day), ("OUT", "removed", day)]


def test_estimates_without_a_url_tell_their_period_by_their_spacing_or_not_at_all():
    records = [{"symbol": "AB", "date": day, "epsAvg": 1} for day in ("2021-06-30", "2021-03-31")]
    assert set(parsed(analysts.analyst_estimates, as_json(*records), ESTIMATES)[0]["period"]) == {"Q"}
    with pytest.raises(UnreadableFile, match="a year or a quarter"):
        parsed(analysts.analyst_estimates, as_json(records[0]), ESTIMATES)


def test_a_grade_at_midnight_utc_stays_on_its_own_day():
    body = as_json({"symbol": "AB", "gradeTime": 1609718400, "company": "Broker", "action": "up"})
    assert parsed(sentiment.grades, body, RATINGS)[0].select("date", "action").rows() == [(date(2021, 1, 4), "upgrade")]


@pytest.mark.parametrize(
    ("rows", "last", "expected"),
    [(246, "10", [("04", "07"), ("08", "10")]), (246, "04", []), (20, "10", [])],
)
def test_a_full_reply_is_asked_for_again_in_halves(rows, last, expected):
    params = {"symbol": "AB", "from": "2021-01-04", "to": f"2021-01-{last}"}
    asked = finnhub_calendars.news.crawl.follow(Capture(io.BytesIO(as_json(*[{}] * rows)), CAPTURED_AT, params=params))
    assert [(each["from"][-2:], each["to"][-2:]) for _, each in asked] == expected


@pytest.fixture(scope="module")
def market():
    return simulate()


def crawled(market, endpoint, params):
    """The capture of a request, and those of the first request that each reply calls for."""
    request = Request.of(endpoint, params)
    reply = render(market, request.url)
    assert reply.status == 200, request.url
    capture = Capture(io.BytesIO(reply.body), market.now, url=request.url)
    found, capture = identify(capture)
    assert found is endpoint
    yield endpoint, capture
    for name, more in list(endpoint.crawl.follow(capture) if endpoint.crawl.follow else ())[:1]:
        yield from crawled(market, endpoint_named(endpoint.provider.name, name), more)


VENDOR_ENDPOINTS = [
    each
    for each in endpoints().values()
    if each.provider.name in ("fmp", "finnhub", "alphavantage", "fred", "french")
    and each.crawl
    and each.crawl.requests
    and not {BARS, ACTIONS, SYMBOL_EVIDENCE, CONTRACT_QUOTES} & set(each.yields)
]


@pytest.mark.parametrize("endpoint", VENDOR_ENDPOINTS, ids=lambda each: f"{each.provider.name}-{each.name}")
def test_the_simulated_market_serves_what_is_crawled(market, endpoint):
    symbols = (FUND if FUND_POSITIONS in endpoint.yields else market.listed()[0].symbol_on(market.today),)
    stored = {
        "security": frame(SECURITY, {"security_id": 1, "kind": "fund"}).lazy(),
        "symbol_history": frame(SYMBOL_HISTORY, {"security_id": 1, "symbol": FUND}).lazy(),
        "economic_series": ECONOMIC_SERIES.empty().lazy(),
    }
    scope = Scope(market.today, market.today, True, symbols, (), stored.get, symbols)
    loaded, logged = 0, set()
    for params in list(endpoint.crawl.requests(scope))[:3]:
        for each, capture in crawled(market, endpoint, params):
            for dataset, rows in each.parse(capture):
                origin = {name: pl.lit(value, dataset.schema[name]) for name, value in ORIGIN.items()}
                sound, log = typed(dataset, rows.with_columns(**origin))
                loaded, logged = loaded + sound.height, logged | set(log["reason"])
    assert (loaded > 0, logged) == (True, set())
