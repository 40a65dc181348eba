import json
from datetime import date

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.sources.alphavantage.listings import listing_status
from pitdb.sources.fmp.listings import delisted_companies, symbol_change
from pitdb.sources.nasdaq.directories import other_listed
from pitdb_tests.support import parsed

DIRECTORY = b"""ACT Symbol|Security Name|Exchange|CQS Symbol|ETF|Round Lot Size|Test Issue|NASDAQ Symbol
NA|The "Na" Company|N|NA|N|100|N|NA
AB$C|Ab Preferred|N|ABpC|N|100|N|AB-C
AB.A|Ab Warrants|A|AB.WS.A|N|100|N|AB+A
FUN|Fun Things|P|FUN|Y|100|N|FUN
TEST|A test|N|TEST|N|100|Y|TEST
File Creation Time: 0917202121:30||||||
"""


def test_a_directory_is_dated_by_its_trailer():
    rows, log = parsed(other_listed, DIRECTORY, SYMBOL_EVIDENCE)
    assert rows["symbol", "kind"].rows() == [("NA", None), ("AB.PRC", None), ("AB.WS.A", None), ("FUN", "fund")]
    assert set(rows["date"]) == {date(2021, 9, 17)}
    assert log.is_empty()


def test_the_texas_stock_exchange_is_known():
    rows, _ = parsed(other_listed, DIRECTORY.replace(b"|P|FUN", b"|F|FUN"), SYMBOL_EVIDENCE)
    assert rows.filter(symbol="FUN")["exchange"].item() == "TXSE"


def test_a_crowd_of_delistings_on_the_newest_day_is_a_placeholder():
    lines = [f"X{at},X,NYSE,Stock,2010-01-04,2025-12-31,Delisted" for at in range(100)]
    header = "symbol,name,exchange,assetType,ipoDate,delistingDate,status"
    body = "\n".join([header, "AB-P-C,Ab,NYSE,Stock,2010-01-04,2020-03-02,Delisted", *lines]).encode()
    rows, log = parsed(listing_status, body, SYMBOL_EVIDENCE)
    assert rows["symbol", "evidence", "delisted_on"].rows() == [("AB.PRC", "vendor_delisting", date(2020, 3, 2))]
    assert log["reason"].to_list() == ["the delisting date is a placeholder"] * 100


def test_fmps_lists_leave_out_other_countries():
    dead = [{"symbol": symbol, "delistedDate": "2025-02-03"} for symbol in ("MKC-V", "MKC.V")]
    assert parsed(delisted_companies, json.dumps(dead).encode(), SYMBOL_EVIDENCE)[0]["symbol"].to_list() == ["MKC.V"]
    change = [{"date": "2025-02-03", "oldSymbol": "AB-A", "newSymbol": "CD-A"}]
    rows, _ = parsed(symbol_change, json.dumps(change).encode(), SYMBOL_EVIDENCE)
    assert rows["old_symbol", "symbol", "date"].rows() == [("AB.A", "CD.A", date(2025, 2, 3))]
