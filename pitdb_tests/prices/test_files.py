import io
from datetime import date

import polars as pl
import pytest

from pitdb.datasets.identity import DELISTING_RETURNS, SYMBOL_EVIDENCE
from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.registry import identify
from pitdb_tests.support import CAPTURED_AT, parsed

PLAIN = "Date,Open,High,Low,Close,Volume\n2021-03-01,1,1,1,10,5\n2021-03-02,1,1,1,11,5\n"
ALPHA_VANTAGE = "timestamp,open,high,low,close,volume\n"
FRIDAYS = "".join(f"2021-10-{day:02},#\n" for day in range(29, 0, -7))
TUESDAY = date(2021, 3, 2)


def read(body, dataset=BARS, name="file.csv", url=None, **params):
    """The typed rows and the reasons of the rejected ones, from whichever endpoint claims the body."""
    body = body if isinstance(body, bytes) else body.encode()
    endpoint, capture = identify(Capture(io.BytesIO(body), CAPTURED_AT, name, url, params))
    rows, log = parsed(endpoint, body, dataset, name=name, **capture.params)
    return rows.with_columns(pl.col(pl.Float64).round(4)), log["reason"].to_list()


def last_bar(body, **given):
    return read(body, **given)[0].sort("date").select("symbol", "close", "basis", "ret", "ret_basis").row(-1)


@pytest.mark.parametrize(
    ("body", "given", "bar"),
    [
        (PLAIN, {"symbol": "brk-b", "basis": "raw"}, ("BRK.B", 11, "raw", None, None)),
        (PLAIN.replace(",", ";"), {"symbol": "X", "basis": "split"}, ("X", 11, "split", 0.1, "price")),
        (PLAIN, {"name": "brk-b_us_d.csv"}, ("BRK.B", 11, "total", 0.1, "total")),
        (
            PLAIN.lower().replace("date", "timestamp"),
            {"symbol": "X", "basis": "total"},
            ("X", 11, "total", 0.1, "total"),
        ),
        (
            "Date,Close,Adj Close\n2021-03-01,10,5\n2021-03-02,11,5.6",
            {"name": "X.csv"},
            ("X", 11, "split", 0.12, "total"),
        ),
        # 80 is paid on a close of 100. Yahoo's factor, 20 / 100, would make the return 10%.
        (
            "Date,Close,Adj Close\n2021-03-01,100,20\n2021-03-02,22,22",
            {"name": "X.csv"},
            ("X", 22, "split", 0.02, "total"),
        ),
        (
            "date,close\n2021-03-01,0.04\n2021-03-02,0.05",
            {"symbol": "X", "basis": "total"},
            ("X", 0.05, "rounded", None, "total"),
        ),
        ("Date, Close/Last\n03/23/2021, $11\n03/22/2021, $10", {"symbol": "X"}, ("X", 11, "split", 0.1, "price")),
        ("<TICKER>,<PER>,<DATE>,<CLOSE>\nBRK-B.US,D,20210301,10", {}, ("BRK.B", 10, "total", None, "total")),
        ("ticker,date,close,closeunadj\nX,2021-03-01,10,20\nX,2021-03-02,11,11", {}, ("X", 11, "raw", 0.1, "total")),
        ("20210301 00:00,1,1,1,112500,5\n", {"name": "x.csv"}, ("X", 11.25, "raw", None, None)),
        # The jump at a split, or its absence, says more than the header.
        ("date,close,split\n2021-03-01,20,1\n2021-03-02,11,2", {"symbol": "X"}, ("X", 11, "raw", None, None)),
        (
            "date,close,dividend,split\n2021-03-01,10,0,1\n2021-03-02,10.5,0.5,2",
            {"symbol": "X", "basis": "raw"},
            ("X", 10.5, "split", 0.1, "total"),
        ),
    ],
)
def test_each_layout_gives_its_symbol_basis_and_return(body, given, bar):
    assert last_bar(body, **given) == bar


def test_a_slip_in_a_symbol_makes_no_security():
    rows, reasons = read("symbol,date,close\nKO,2021-03-01,10\n**KO**,2021-03-02,11\n", basis="raw")
    assert (rows["symbol"].to_list(), reasons) == (["KO"], ["the symbol is malformed"])
    with pytest.raises(UnreadableFile, match="'NYSE:KO' is not a symbol"):
        read(PLAIN, symbol="NYSE:KO", basis="raw")


def test_yfinance_may_have_stocks_side_by_side():
    body = "Price,Close,Close,Volume,Volume\nTicker,A,B,A,B\nDate,,,,\n2021-03-01,10,,5,\n2021-03-02,11,7,5,6\n"
    rows, reasons = read(body)
    assert rows.select("symbol", "close", "volume", "ret").rows() == [
        ("A", 10, 5, None),
        ("A", 11, 5, 0.1),
        ("B", 7, 6, None),
    ]
    assert reasons == []


def test_a_workbook_is_a_price_file_and_not_a_zip_to_unpack():
    pl.read_csv(PLAIN.encode(), try_parse_dates=True).write_excel(file := io.BytesIO())
    assert last_bar(file.getvalue(), symbol="X", basis="total") == ("X", 11, "total", 0.1, "total")


@pytest.mark.parametrize(
    ("body", "given", "cause"),
    [
        (PLAIN, {"symbol": "X"}, "pass --basis raw"),
        (PLAIN, {"basis": "raw"}, "pass --symbol"),
        (PLAIN.partition("\n")[2], {}, "no header"),
        (PLAIN.partition("\n")[0], {}, "no rows"),
        ("date,close,close\n2021-03-01,1,2", {}, "more than one column"),
        ("date,close\n" + "".join(f"2021-03-01 1{n}:00,{n + 1}\n" for n in range(6)), {"symbol": "X"}, "several bars"),
        ("date,close\n" + "".join(f"2021-0{n}-01,{n}\n" for n in range(1, 7)), {"symbol": "X"}, "weekly or monthly"),
        ("date,close\n" + FRIDAYS.replace("#", "1"), {"symbol": "X"}, "weekly or monthly"),
        (ALPHA_VANTAGE + FRIDAYS.replace("#", "1,1,1,1,5"), {"symbol": "X"}, "weekly or monthly"),
        ("permno,date,prc\n1,20210129,1\n1,20210226,1\n1,20210331,1", {}, "monthly CRSP"),
        ('[{"symbol":"X","date":"2021-03-01","adjOpen":1,"adjClose":1}]', {}, "pass --basis raw or"),
        ('{"Global Quote": {}}', {}, "unknown symbol"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_cause(body, given, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(body, **given)


def test_bad_rows_are_logged_and_a_return_across_them_says_where_it_starts():
    body = "date,close\n2015-01-02,3\n2021-03-01,10\n2021-03-02,null\n2021-03-03,11\n2021-03-04,x\nTotal,24"
    rows, reasons = read(body, symbol="X", basis="total")
    assert rows.select("ret", "ret_since").rows()[1:] == [(0.1, date(2021, 3, 1))]
    assert [reason[:21] for reason in reasons] == [
        "date is not a date",
        "it comes before a pau",
        "close is missing",
        "close is not a number",
    ]


def test_lean_factors_become_actions_on_the_next_trading_day():
    body = "20200102,0.99,0.25,1\n20210301,0.99,0.25,400\n20210305,0.99,1,100\n20501231,1,1,0\n"
    actions = read(body, ACTIONS, "x.csv")[0].select("ex_date", "kind", "value")
    assert actions.rows() == [(TUESDAY, "split", 4), (date(2021, 3, 8), "dividend", 1)]
    assert set(read(body, COVERED_DAYS, "x.csv")[0]["end_date"]) == {date(2021, 3, 8)}


LEGACY = """PERMNO,date,TICKER,SHRCLS,TSYMBOL,DLSTCD,DLRET,PRC,RET,RETX,CFACPR,CFACSHR
7,20210301,AB,B,ABB,,,40,C,C,2.2,2
7,20210302,AB,B,ABB,,,-21,0.05,0.05,1.1,1
7,20210303,AB,B,ABB,,,19,-66,-66,1,1
7,20210304,AB,B,ABB,574,-0.9,,,,1,1
"""
CIZ = """permno,ticker,dlycaldt,dlydelflg,dlyprc,dlyret,delactiontype
8,CD,2021-03-02,N,10,0.01,
8,,2021-03-03,Y,12,0.2,MER
"""


def test_crsp_legacy():
    assert read(LEGACY)[0].select("close", "ret").rows() == [(40, None), (21, 0.05), (19, None)]
    assert sorted(read(LEGACY, ACTIONS)[0].select("kind", "value").rows()) == [("spin_off", 1.1), ("split", 2)]
    assert read(LEGACY, SYMBOL_EVIDENCE)[0].select("own_id", "symbol").rows() == [("crsp:7", "AB.B")]
    assert read(LEGACY, DELISTING_RETURNS)[0].row(0)[:5] == ("crsp:7", date(2021, 3, 3), "bankruptcy", True, -0.9)


def test_crsp_has_the_cusip_of_the_day_only_in_ciz():
    def cusips(header):
        return read(f"permno,ticker,cusip,{header}\n8,CD,03783310,2021-03-02,10,0.01\n", SYMBOL_EVIDENCE)[0]["cusip"]

    assert cusips("dlycaldt,dlyprc,dlyret").str.head(8).to_list() == ["03783310"]
    assert cusips("date,prc,ret").to_list() == [None]


def test_crsp_ciz_counts_a_delisting_return_once():
    assert read(CIZ)[0]["ret"].to_list() == [0.01]
    assert read(CIZ, DELISTING_RETURNS)[0].row(0)[:5] == ("crsp:8", TUESDAY, "acquisition", False, 0.2)


@pytest.mark.parametrize(
    ("close", "timestamp", "days", "reasons"),
    [
        (10, 1614718800, [TUESDAY], []),
        (10, 1614700800, [], ["the quote was taken before the close"]),
        (0, 0, [], ["the quote is zero, as for an unknown symbol"]),
    ],
)
@pytest.mark.parametrize(
    "reply",
    ['{"c":%d,"pc":1,"t":%d}', '[{"symbol":"X","price":%d,"dayHigh":1,"dayLow":1,"previousClose":1,"timestamp":%d}]'],
)
def test_a_quote_is_dated_by_its_own_timestamp(reply, close, timestamp, days, reasons):
    rows, logged = read(reply % (close, timestamp), symbol="X")
    assert (rows["date"].to_list(), logged) == (days, reasons)


def test_finnhub_candles_are_split_adjusted():
    body = '{"s":"ok","t":[1614556800,1614643200],"o":[1,1],"h":[1,1],"l":[1,1],"c":[10,11],"v":[5,5]}'
    url = "https://finnhub.io/api/v1/stock/candle?symbol=X&resolution=D"
    assert last_bar(body, url=url) == ("X", 11, "split", 0.1, "price")


@pytest.mark.parametrize(("query", "start"), [("", None), ("?limit=1", TUESDAY)])
def test_a_list_that_fills_its_limit_covers_no_earlier_day(query, start):
    body = '{"symbol":"X","historical":[{"date":"2021-03-02","numerator":3,"denominator":2}]}'
    url = f"https://financialmodelingprep.com/api/v3/historical-price-full/stock_split/X{query}"
    assert read(body, ACTIONS, url=url)[0]["value"].to_list() == [1.5]
    assert read(body, COVERED_DAYS, url=url)[0]["start_date"].to_list() == [start]
