"""Invented rows under the headers of real exports."""

from datetime import UTC, date, datetime

import polars as pl
import pytest

from pitdb.clock.calendar import sessions
from pitdb.settings import Settings
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.forks import command

pytestmark = pytest.mark.xdist_group("licensed vendors")

DAYS = sessions().filter(pl.col("date").is_between(date(1985, 5, 1), date(1985, 8, 30)))["date"]


def export(corpus, header, rows):
    names = (corpus / "samples/wrds/headers" / f"{header}.csv").read_text().strip().split(",")
    return "\n".join(
        [",".join(names), *(",".join(str(row.get(name.lower(), "")) for name in names) for row in rows), ""]
    )


def stock(permno, ticker, price, thousands, **others):
    common = {"permno": permno, "permco": permno, "ticker": ticker, "shrcd": 11, "exchcd": 1, "siccd": 3571, "vol": 900}
    factors = {"cfacpr": 1, "cfacshr": 1, "ret": 0, "retx": 0}
    return [{**common, **factors, "date": day, "prc": price, "shrout": thousands, **others} for day in DAYS]


def firm(gvkey, day, **figures):
    return {
        "gvkey": gvkey,
        "datadate": day,
        "indfmt": "INDL",
        "datafmt": "STD",
        "consol": "C",
        "curcd": "USD",
        "curcdq": "USD",
        "popsrc": "D",
        **figures,
    }


@pytest.fixture(scope="module")
def wrds(corpus, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("wrds") / "home")
    home.save_settings(Settings(statement_vendors=("compustat",)))
    legacy = [
        *stock(10001, "ONE", -20.0, 5000),
        *stock(10002, "TWOA", 10.0, 1000, permco=7),
        *stock(10003, "TWOB", 12.0, 3000, permco=7),
    ]
    ciz = [
        {"permno": 10004, "permco": 8, "ticker": "FOUR", "dlycaldt": day, "dlyprc": 8.0, "dlycap": 16000, "dlyret": 0}
        for day in DAYS
    ]
    links = [
        {
            "gvkey": f"00{number}",
            "linkprim": "P",
            "linktype": "LC",
            "lpermno": permno,
            "linkdt": "1980-01-02",
            "linkenddt": "E",
        }
        for number, permno in ((1001, 10001), (1002, 10002), (1004, 10004))
    ]
    annual = [
        firm("001001", "1984-12-31", at=200, seq=60, txditc=8, pstk=3, pstkl=4, pstkrv=5, revt=300, ni=10),
        firm("001001", "1984-12-31", at=999, seq=999, indfmt="FS"),
        firm("001002", "1984-12-31", at=100, ceq=23),
    ]
    ends = {
        "1984-06-30": "1984-07-20",
        "1984-09-30": "1984-10-19",
        "1984-12-31": "1985-02-15",
        "1985-03-31": "1985-06-10",
    }
    quarterly = [firm("1004.0", end, rdq=reported, atq=40, seqq=4, niq=0.5) for end, reported in ends.items()]
    files = {
        "crsp_legacy_daily_all_columns": legacy,
        "crsp_ciz_daily_a": ciz,
        "ccm_link_web": links,
        "compustat_fundq_2026": quarterly,
    }
    for header, rows in files.items():
        tiny.adopt(home, f"{header}.csv", export(corpus, header, rows))
    tiny.adopt(home, "funda.csv", export(corpus, "compustat_funda_2026", annual), **{"--lag": "6mo"})
    return home, tiny.released(home)


def row_of(wrds, symbol, month):
    panel = wrds[1].history("factor_panel").filter(pl.col("month_end").dt.month() == month, symbol=symbol)
    return panel.collect().row(0, named=True)


def test_a_row_of_1985_has_size_value_and_industry(wrds):
    row = row_of(wrds, "ONE", 7)
    assert (row["market_equity"], row["market_equity_status"], row["ff49"]) == (20 * 5_000_000, "listed", "Hardw")
    assert row["be_me"] == pytest.approx((60 + 8 - 5) / 100)
    assert (row["statement_source"], row["statements_are_restated"]) == ("compustat", True)
    assert row_of(wrds, "ONE", 6)["be_me"] is None, "its lag ends on 30 June, after the month's last close"


def test_an_issuers_classes_are_added_up_once(wrds):
    linked, other = row_of(wrds, "TWOA", 7), row_of(wrds, "TWOB", 7)
    assert (linked["market_equity"], linked["be_me"]) == pytest.approx((10e6 + 36e6, 23 / 46))
    assert (other["market_equity"], other["market_equity_status"]) == (None, "second_class")


def test_quarters_are_dated_by_their_reports_and_make_a_trailing_year(wrds):
    before, after = row_of(wrds, "FOUR", 5), row_of(wrds, "FOUR", 6)
    assert (before["statement_date"], before["ni_me"]) == (date(1984, 12, 31), None)
    assert (after["market_equity"], after["ni_me"], after["be_me"]) == pytest.approx((16e6, 2 / 16, 4 / 16))
    days = wrds[1].as_of().panel("day", start="1985-06-10", end="1985-06-11").filter(symbol="FOUR")
    assert days["ni_me"].to_list() == [None, 2 / 16]


def test_explain_reaches_the_vendors_rows(wrds):
    said = command(
        "explain", "factor_panel", "be_me", "--symbol", "ONE", "--date", "1985-07-31", home=wrds[0].path
    ).stdout
    assert "vendor_statements.value = 60000000" in said
    assert "listed_shares.shares = 5000000" in said


def test_statements_with_no_date_need_a_lag_and_the_panel_needs_the_setting(corpus, home):
    tiny.adopt(home, "tickers.json", tiny.ticker_file((1, "One Inc", "ONE")))
    tiny.adopt(home, "a.csv", export(corpus, "compustat_funda_2026", [firm("1", "2021-12-31", tic="ONE", at=5)]))
    tiny.adopt(
        home,
        "q.csv",
        export(corpus, "compustat_fundq_2026", [firm("1", "2022-03-31", tic="ONE", rdq="2022-04-20", atq=6)]),
    )
    assert tiny.build_only(home, "vendor_figures").is_empty()
    assert tiny.dev(home, "vendor_statements")["value"].to_list() == [6e6]
    assert "--lag" in tiny.build_only(home, "ingest_log")["reason"].item()


def test_sharadars_tables(corpus, home):
    captured = datetime(2022, 7, 23, tzinfo=UTC)
    tickers = (
        "table,permaticker,ticker,name,exchange,isdelisted,category,firstpricedate,lastpricedate,secfilings\n"
        "SF1,1,AAPL,Apple Inc,NASDAQ,N,Domestic Common Stock,1990-01-02,2022-07-22,https://x/?CIK=0000320193\n"
        "SEP,2,GONE,Gone Inc,NYSE,Y,Domestic Common Stock,2001-01-02,2015-03-02,https://x/?CIK=0000000009\n"
        "SF3,3,MANAGER,A Manager,,N,,,,\n"
    )
    actions = (
        "date,action,ticker,name,value,contraticker,contraname\n"
        "2020-08-31,split,AAPL,Apple Inc,4,,\n2020-08-07,dividend,AAPL,Apple Inc,0.205,,\n"
        "2015-03-02,delisted,GONE,Gone Inc,1234.5,,\n"
    )
    members = (
        "date,action,ticker,name,contraticker,contraname,note\n"
        "2005-01-03,added,GONE,Gone Inc,,,\n2015-03-03,removed,GONE,Gone Inc,,,\n2022-07-22,current,AAPL,Apple Inc,,,\n"
    )
    reported = "ticker,dimension,datekey,reportperiod,revenue,capex,fxusd\nAAPL,ARY,2018-11-05,2018-09-29,7,-2,1.0\n"
    sample = (corpus / "samples/sharadar/SHARADAR-SF1_free_sample.csv.gz").read_bytes()
    for name, content in {
        "t.csv": tickers,
        "a.csv": actions,
        "m.csv": members,
        "r.csv": reported,
        "s.csv.gz": sample,
    }.items():
        assert tiny.refusals(home, name, content, captured_at=captured, **{"--lag": "4mo"}) == []
    db = tiny.released(home)
    apple, gone = db.resolve("AAPL", on="1995-01-03"), db.resolve("GONE", on="2010-01-04")
    assert db.sql("select cik, last_trade_date from security order by cik").rows() == [
        (9, date(2015, 3, 2)),
        (320193, None),
    ]
    assert db.sql("select kind, value from corporate_actions order by ex_date").rows() == [
        ("dividend", 0.82),
        ("split", 4),
    ]
    assert [set(db.as_of(day).universe("S&P 500")["security_id"]) for day in ("2010-01-04", "2016-01-04")] == [
        {apple, gone},
        {apple},
    ]
    rows = db.history("vendor_statements").filter(period_end=date(2018, 9, 29), item="revenue").sort("available_at")
    assert rows.select("value", "is_restated", "available_rule").collect().rows() == [
        (7, False, "vendor_stamp"),
        (265_595e6, True, "lag"),
    ]


def test_a_damaged_code_drops_no_row_unseen(home):
    header = "gvkey,datadate,indfmt,at\n"
    assert tiny.refusals(home, "a.csv", header + "1,1984-12-31,indl,5\n1,1984-12-31,FS,5\n") == []
    [cause] = tiny.refusals(home, "b.csv", header + "1,1984-12-31,INDL.,5\n")
    assert "indfmt 'INDL.'" in cause
