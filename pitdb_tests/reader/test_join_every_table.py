"""Each table's answer at random times, against the same question put to a snapshot of that time."""

import json
import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import pitdb
from pitdb.clock.instants import as_day
from pitdb.tables.institutional_holdings import first_day_with_all_reports
from pitdb_tests import tiny

OF_STOCK, OF_ISSUER = "security_id = {stock}", "cik = {cik}"
RECENT = ">= date '{day}' - 90"
IN_THE_MARKET = f"from insider_trades where {OF_ISSUER} and transaction_date {RECENT} and not is_derivative"
REPORTED = f"(select max(period_end) from earnings where {OF_STOCK})"
QUESTIONS = {
    "fundamentals": (
        {"items": ["revenue"], "period": "TTM"},
        "revenue",
        f"select arg_max(value, period_end) from fundamentals where {OF_ISSUER} "
        "and item = 'revenue' and period = 'TTM'",
    ),
    "xbrl_facts": (
        {"items": ["NetIncomeLoss"], "period": "Q"},
        "NetIncomeLoss",
        f"select arg_max(value, (period_end, available_at)) from xbrl_facts where {OF_ISSUER} "
        "and concept = 'NetIncomeLoss' and period_end - period_start between 80 and 100",
    ),
    "option_quotes": (
        {},
        "put_volume",
        f"select sum(volume) from option_quotes where {OF_STOCK} and option_type = 'put' "
        f"and date = (select max(date) from option_quotes where {OF_STOCK})",
    ),
    "accounting_factors": ({}, "gp_at", f"select max(gp_at) from accounting_factors where {OF_ISSUER}"),
    "prices": ({}, "close", f"select arg_max(close, date) from prices where {OF_STOCK}"),
    "short_interest": (
        {},
        "shares_short",
        f"select arg_max(shares_short, settlement_date) from short_interest where {OF_STOCK}",
    ),
    "earnings": ({}, "eps_actual", f"select arg_max_null(eps_actual, report_date) from earnings where {OF_STOCK}"),
    "filings": ({}, "available_at", f"select max(available_at) from filings where {OF_ISSUER}"),
    "economic_series": (
        {"items": ["GDP"]},
        "GDP",
        "select arg_max_null(value, date) from economic_series where series_id = 'GDP'",
    ),
    "factor_returns": (
        {"items": ["smb"], "period": "monthly"},
        "smb",
        "select arg_max(value, date) from factor_returns where factor = 'smb' and frequency = 'monthly'",
    ),
    "analyst_estimates": (
        {"items": ["eps"]},
        "eps_period_end",
        f"select min(period_end) from analyst_estimates where {OF_STOCK} and item = 'eps' and period = 'Q' "
        f"and period_end > {REPORTED} + 20 and period_end + 100 >= '{{day}}'",
    ),
    "earnings_calendar": (
        {},
        "report_date",
        f"select min(report_date) from earnings_calendar where {OF_STOCK} and report_date >= '{{day}}'",
    ),
    "analyst_ratings": (
        {},
        "ratings",
        f"select count(new_grade) from analyst_ratings where {OF_STOCK} and date {RECENT}",
    ),
    "insider_trades": ({}, "shares_sold", f"select sum(shares) {IN_THE_MARKET} and transaction_code = 'S'"),
    "congress_trades": (
        {"max_age": "1y"},
        "buys",
        f"select count(*) from congress_trades where {OF_STOCK} and transaction_type = 'Purchase' "
        "and disclosure_date + interval 1 year >= '{day}'",
    ),
    "news": ({}, "articles", f"select count(*) from news where {OF_STOCK} and published_at::date {RECENT}"),
    "institutional_holdings": (
        {},
        "shares",
        f"select sum(shares) from institutional_holdings where {OF_STOCK} and period_end = '{{quarter}}' "
        "and value_status in ('agrees', 'unchecked')",
    ),
    "index_members": (
        {"items": ["sp500"]},
        "sp500",
        f"select count(*) > 0 from index_members where {OF_STOCK} and end_date is null",
    ),
}
ROWS = 12


def last_due_quarter(day):
    ends = pl.date_range(pl.date(2020, 3, 1), pl.date(2026, 1, 1), "3mo").dt.month_end()
    return pl.select(ends.filter(first_day_with_all_reports(ends) <= day).max()).item()


def rows_for(db, table):
    """Half at the very instants at which the table's rows became public, or just before, and half at any."""
    chance, history = random.Random(table), db.history(table).collect()
    living = db.as_of("2022-01-03").universe().join(db.as_of().universe(), on=["security_id", "cik"], how="semi")
    about = [name for name in ("security_id", "cik") if name in history.columns][:1]
    known = history.join(living, on=about) if about else history.join(living, how="cross")
    known = known.filter(pl.col("available_at") > datetime(2022, 1, 3, tzinfo=UTC)).sort("available_at", "security_id")
    if known.is_empty():
        known = living.with_columns(available_at=datetime(2023, 1, 3, tzinfo=UTC))
    picked = [known.row(chance.randrange(known.height), named=True) for _ in range(ROWS)]
    offsets = [
        timedelta(0),
        -timedelta(microseconds=1),
        timedelta(hours=chance.randrange(48)),
        timedelta(days=chance.randrange(120)),
    ]
    stocks = living.select("security_id", "cik")
    times = [
        {"security_id": row["security_id"], "time": row["available_at"] + offsets[at % 4]}
        for at, row in enumerate(picked)
    ]
    return pl.DataFrame(times).join(stocks.rename({"cik": "issuer"}), on="security_id")


@pytest.mark.parametrize("table", QUESTIONS)
def test_a_join_answers_as_the_snapshot_of_each_rows_time(demo, table):
    options, column, query = QUESTIONS[table]
    joined = demo.join(rows_for(demo, table), table, at="time", **options)
    expected = []
    for stock, time, cik in joined.select("security_id", "time", "issuer").rows():
        day = as_day(time)
        expected.append(
            demo.as_of(time).sql(query.format(stock=stock, cik=cik, day=day, quarter=last_due_quarter(day))).item()
        )
    assert any(expected)
    assert [value or None for value in joined[column]] == [value or None for value in expected]


def test_every_dated_table_is_joined(demo):
    rows = demo.as_of().universe().select("symbol", time=datetime(2024, 10, 31, tzinfo=UTC))
    items = {"item": ["assets"], "series_id": ["GDP"], "measure": ["buy"], "factor": ["smb"]}
    tables = demo.sql(
        "select table_name from information_schema.tables where table_schema in ('public', 'text', 'research')"
    )
    for table in set(tables.to_series()) - QUESTIONS.keys() - {"class_shares", "facility_short_volume"}:
        columns = demo.history(table).collect_schema()
        wanted = next((values for name, values in items.items() if name in columns), None)
        options = {"items": wanted, "period": "FY"} if table not in ("restatements", "statement_flags") else {}
        assert demo.join(rows, table, at="time", **options).height == rows.height


def test_a_facilitys_volumes_are_joined_from_their_publication(full):
    first = full.history("facility_short_volume").sort("date", "security_id", "facility").collect().row(0, named=True)
    times, facility = [first["available_at"] - timedelta(microseconds=1), first["available_at"]], first["facility"]
    rows = pl.DataFrame({"security_id": first["security_id"], "time": times})
    joined = full.join(rows, "facility_short_volume", at="time", items=[facility])
    volumes = joined.select(facility, f"{facility}_total_volume").rows()
    assert volumes == [(None, None), (first["short_volume"], first["total_volume"])]


@pytest.mark.parametrize(
    ("cik", "concept", "period", "message"),
    [
        (320193, "NetIncomeLoss", None, "is a flow"),
        (320193, "NetIncomeLoss", "TTM", "join fundamentals"),
        (1046179, "Assets", None, "several values"),
    ],
)
def test_a_tagged_fact_with_no_one_answer_is_refused(full, cik, concept, period, message):
    rows = pl.DataFrame({"cik": cik, "time": [datetime(2024, 10, 31, tzinfo=UTC)]})
    with pytest.raises(pitdb.PitdbError, match=message):
        full.join(rows, "xbrl_facts", at="time", items=[concept], period=period)


def test_a_cik_or_a_ticker_stands_for_the_symbol(demo):
    stocks = (
        demo.as_of().universe().drop_nulls("cik").with_columns(time=datetime(2024, 10, 30, tzinfo=UTC), ticker="symbol")
    )
    closes = [
        demo.join(stocks.select(name, "time"), "prices", at="time")["close"] for name in ("symbol", "ticker", "cik")
    ]
    assert closes[0].count() == stocks.height
    assert closes[0].to_list() == closes[1].to_list() == closes[2].to_list()


def test_gdp_changes_with_that_mornings_release(full):
    times = pl.DataFrame({"time": [datetime.fromisoformat(f"2020-07-30 {hour}:00") for hour in ("08", "09")]})
    joined = full.join(times, "economic_series", at="time", items=["GDP"])
    assert joined["GDP_date"].cast(pl.String).to_list() == ["2020-01-01", "2020-04-01"]
    assert joined["GDP"].to_list() == pytest.approx([21_539.689, 19_408.759], abs=0.1)


def test_funds_hold_what_their_latest_portfolios_say(home):
    tiny.adopt(home, "tickers.json", tiny.ticker_file((1, "One Inc", "ONE"), (2, "Two Inc", "TWO")))
    portfolios = [(6, "FA", {"ONE": 10}), (7, "FB", {"ONE": 5, "TWO": 1}), (8, "FB", {"TWO": 2})]
    for day, fund, shares in portfolios:
        line = {"symbol": fund, "weightPercentage": 1, "updatedAt": f"2022-06-{day:02} 12:00:00"}
        lines = [line | {"asset": symbol, "name": symbol, "sharesNumber": count} for symbol, count in shares.items()]
        tiny.adopt(home, f"{day}.json", json.dumps(lines), datetime(2022, 6, day, 22, tzinfo=UTC))
    rows = pl.DataFrame({"symbol": "ONE", "time": [datetime(2022, 6, day, 23, tzinfo=UTC) for day in (5, 6, 7, 8)]})
    joined = tiny.released(home).join(rows, "fund_holdings", at="time")
    assert joined.select("holders", "shares").rows() == [(None, None), (1, 10), (2, 15), (1, 10)]
