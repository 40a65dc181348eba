from datetime import date

import polars as pl
import pytest

from pitdb.errors import UnreadableFile
from pitdb.reader.audit.findings import NOT_PUBLIC, OTHER_COMPANY, RESTATED, audit
from pitdb.reader.audit.survivorship import survivorship
from pitdb_tests.reader.invented import invented_release


@pytest.fixture
def findings(home):
    stored = invented_release(home.storage)
    return lambda text: audit(stored, text.encode(), "close").findings


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("2020-02-18,120000000", []),
        ("2019-12-31,120000000", [NOT_PUBLIC]),
        ("2020-02-14,120", [NOT_PUBLIC]),
        ("2020-03-02,115000000", [RESTATED]),
        ("2020-09-02,115000000", []),
        ("2020-03-02,7000000", [OTHER_COMPANY]),
        ("2022-03-02,7000000", []),
    ],
)
def test_each_kind_of_look_ahead_is_found_and_a_clean_row_is_not(findings, row, expected):
    assert findings(f"Ticker,Date,Sales\nZZZ,{row}\n")["finding"].to_list() == expected


def test_a_long_table_reads_like_a_wide_one_and_says_what_was_replaced(findings):
    [detail] = findings("symbol;date;item;value\nZZZ;2020-03-02;Revenue;115000000\n")["detail"]
    assert detail == "the figure for 2019-12-31 became public on 2020-09-01 08:00, replacing 120000000"


def test_a_table_of_symbols_alone_is_checked_for_its_tickers(findings):
    assert findings("symbol,date\nZZZ,2020-03-02\n")["finding"].to_list() == [OTHER_COMPANY]


def test_a_table_with_nothing_to_check_is_refused(findings):
    with pytest.raises(UnreadableFile, match="Did you mean 'revenue'"):
        findings("symbol,date,revenu\nZZZ,2020-03-02,1\n")


def test_a_universe_in_which_nobody_died_is_a_finding():
    stocks = pl.LazyFrame({"security_id": range(60)}).with_columns(
        kind=pl.lit("common"),
        is_primary=True,
        first_trade_date=date(2000, 1, 3),
        last_trade_date=pl.when(pl.col("security_id") >= 40).then(date(2015, 1, 2)),
    )

    def sign(ids):
        return survivorship(
            pl.DataFrame({"security_id": ids, "symbol": map(str, ids), "date": date(2010, 1, 4)}), stocks
        )

    assert "none of its 20 stocks" in sign(list(range(20)))
    assert sign([*range(20), 59]) is None
    assert sign([1, 2]) is None
