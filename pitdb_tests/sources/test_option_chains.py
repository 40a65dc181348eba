import gzip
import io
import json
from datetime import date

import pytest

from pitdb.clock.instants import as_instant
from pitdb.datasets.options import CONTRACT_QUOTES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.cboe.delayed_chain import delayed_chain
from pitdb.sources.files.option_chains import option_table
from pitdb.sources.registry import identify
from pitdb_tests.support import parsed

TERMS = ("symbol", "date", "expiry", "strike", "option_type", "bid", "ask")
LATE = as_instant("2026-12-01")


def cboe(timestamp, option="AAA250912C00110500"):
    chain = {"symbol": "AAA", "close": 111.0, "last_trade_time": "2025-09-05T16:00:00"}
    quote = {"option": option, "bid": 1.0, "ask": 1.2, "open_interest": 4.0}
    body = json.dumps({"timestamp": timestamp, "data": chain | {"options": [quote]}}).encode()
    return parsed(delayed_chain, body, CONTRACT_QUOTES)


def test_cboes_open_interest_is_the_last_that_was_published():
    weekend, _ = cboe("2025-09-07 00:32:02")
    assert weekend.select(TERMS).row(0) == ("AAA", date(2025, 9, 5), date(2025, 9, 12), 110.5, "call", 1.0, 1.2)
    assert weekend["open_interest_date"].item() == date(2025, 9, 4)
    assert cboe("2025-09-08 12:00:00")[0]["open_interest_date"].item() == date(2025, 9, 5)


def test_intraday_chains_and_adjusted_contracts_are_rejected():
    assert "before the close" in cboe("2025-09-05 20:10:00")[1]["reason"].item()
    assert "adjusted contract" in cboe("2025-09-07 00:32:02", "AAA1250912C00110500")[1]["reason"].item()


def test_a_call_and_a_put_on_one_row_become_two():
    body = b"[QUOTE_DATE], [UNDERLYING_LAST], [EXPIRE_DATE], [C_BID], [C_ASK], [STRIKE], [P_BID], [P_ASK]\n"
    body += b"2021-03-01, 50.5, 2021-03-05, 1.1, 1.2, 50, 0.6, 0.7\n"
    rows, _ = parsed(option_table, body, CONTRACT_QUOTES, symbol="AAA")
    assert rows.select("option_type", "bid", "ask", "underlying_close").rows() == [
        ("call", 1.1, 1.2, 50.5),
        ("put", 0.6, 0.7, 50.5),
    ]


def read(path):
    body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    endpoint, _ = identify(Capture(io.BytesIO(body), LATE, path.name))
    return parsed(endpoint, body, CONTRACT_QUOTES, LATE)


@pytest.mark.parametrize(
    ("path", "symbol", "day", "ask"),
    [
        ("files/options_cboe_flat/SPY_2026-08-19.csv.gz", "SPY", date(2026, 8, 19), 269.3),
        ("files/options_deltaneutral/SPX_2017.csv", "SPX", date(2017, 1, 3), 1950.1),
        ("files/options_ivolatility/AAPL_2014-08-07.csv.gz", "AAPL", date(2014, 8, 7), 40.45),
        ("exchange/cboe_options/AAPL_2025-09-07.json.gz", "AAPL", date(2025, 9, 5), 130.1),
        ("alphavantage/HISTORICAL_OPTIONS/IBM_2017-11-15_a.csv.gz", "IBM", date(2017, 11, 15), 74.1),
    ],
)
def test_real_chains_are_recognised_and_read(corpus, path, symbol, day, ask):
    rows, log = read(corpus / path)
    assert rows.select("symbol", "date", "option_type", "ask").row(0) == (symbol, day, "call", ask)
    assert log.is_empty()


def test_a_chain_without_quotes_is_refused(corpus):
    with pytest.raises(UnreadableFile, match="no bids or asks"):
        read(corpus / "files/options_lean/aapl_20140606.csv")
