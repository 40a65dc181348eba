import io
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from pitdb.errors import UnreadableFile
from pitdb.tabular import header_of, read_table, to_dates, to_iso_times, to_numbers

COLUMNS = ("symbol", "date", "adj_close")
CLEAN = [("NA", date(2021, 4, 23), 1234.5), ("TRUE", date(2021, 4, 5), 7.0)]


def typed(body):
    rows = read_table(body, COLUMNS)
    return rows.select("symbol", to_dates(rows, "date"), to_numbers(rows, "adj_close")).rows()


def column(*values):
    return pl.DataFrame({"x": values}, schema={"x": pl.String})


@pytest.mark.parametrize(
    "text",
    [
        "symbol,date,adj_close\nNA,2021-04-23,1234.5\nTRUE,2021-04-05,7\n",
        "\ufeffSymbol;DATE;Adj. Close\r\nNA;23.04.2021;1.234,5\r\n;;\r\n\r\nTRUE;05.04.2021;7\r\n",
        'My prices\nDate,today\n\nsymbol, date, adjClose\nNA, 4/23/21, $1234.50\nTRUE,"April 5, 2021",7',
        "\tsymbol\tdate\tADJ CLOSE\t\r0\tNA\t23-Apr-2021\t1,234.50\r1\tTRUE\t05APR2021\t7\r",
        "sep=|\nadj_close|date|symbol|note\n1 234,5|20210423|NA\n7|2021-04-05 00:00:00+00:00|TRUE|a, b\n",
    ],
)
def test_every_spelling_gives_the_clean_table(text):
    assert typed(text.encode()) == CLEAN
    assert header_of(io.BytesIO(text.encode()), COLUMNS) >= set(COLUMNS)


def test_parquet_gives_the_clean_table():
    pl.DataFrame(CLEAN, schema=["Symbol", "Date", "Adj Close"], orient="row").write_parquet(file := io.BytesIO())
    assert typed(file.getvalue()) == CLEAN
    assert header_of(file, COLUMNS) == set(COLUMNS)


def test_a_workbook_with_a_cover_sheet_and_a_title_gives_the_clean_table():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet().write(0, 0, "Read me")
        sheet = book.add_worksheet()
        for at, row in enumerate([["Prices"], [], COLUMNS, *CLEAN]):
            sheet.write_row(at, 0, row)
    assert typed(file.getvalue()) == CLEAN
    assert header_of(file, COLUMNS) == set(COLUMNS)


def test_a_list_may_have_no_header():
    assert read_table(b"AAPL\n\nNA\n", ["symbol"], headerless=["symbol"])["symbol"].to_list() == ["AAPL", "NA"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"symbol,date,adj_close\nA,03/04/2021,1\nA,03/05/2021,1", "'03/04/2021' is ambiguous"),
        (b"symbol,date,adj_close\nA,13/04/2021,1\nA,04/14/2021,1", "'04/14/2021' has the month first"),
        (b"symbol,date,adj_close\nA,44289,1", "'44289' in the column 'date' is not a date"),
        (b"symbol;date;adj_close\nA;2021-04-23;1.234", "'1.234' could be a decimal"),
        (b'symbol,date,adj_close\nA,2021-04-23,"1,234"', "'1,234' could be a decimal"),
        (b"symbol,date,adj_close\nA,2021-04-23,1,234.5", "more cells"),
        (b"symbol,date,adj_close\nA,2021-04-23,1.2.3", "'1.2.3' in the column 'adj_close' is not a number"),
        (b'symbol,date,adj_close\nA,"2021-04-23,1\nB,2021-04-23,2\n', "quotation mark"),
        (b"symbol,date,adj_close,Adj Close\n", "more than one column"),
        ("symbol,date,adj_close\n".encode("utf-16"), "not UTF-8"),
        (b"A,2021-04-23,1", "no header"),
        (b"PAR1 and no more", "damaged"),
    ],
)
def test_what_cannot_be_told_is_refused_with_its_cause(body, cause):
    with pytest.raises(UnreadableFile, match=cause):
        typed(body)


def test_another_column_settles_the_decimal_mark():
    rows = read_table(b"close;volume\n12,5;1.234\n", ["close"])
    assert to_numbers(rows, "volume").to_list() == [1234]
    assert to_numbers(read_table(b"close\n1.046\n", ["close"]), "close").to_list() == [1.046]


def test_a_lenient_reading_leaves_nulls():
    assert to_numbers(column("(2.5)", "null", "1,5", "3.25"), "x", strict=False).to_list() == [-2.5, None, None, 3.25]
    assert to_dates(column("2021-02-30", "12/31/68"), "x", strict=False).to_list() == [None, date(1968, 12, 31)]


def test_times_keep_their_zone_or_lack_of_one():
    times = to_iso_times(column("4/23/2021 4:05 PM", "2021-04-23T12:00:01Z", "4/5/2021", None), "x")
    assert times.to_list() == ["2021-04-23T16:05:00", "2021-04-23T12:00:01+00:00", "2021-04-05", None]
