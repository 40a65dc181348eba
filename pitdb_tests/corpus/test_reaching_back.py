"""The past of real companies, from evidence that is younger than it."""

from datetime import datetime

import polars as pl

from pitdb.ingest.import_list import read_import_list
from pitdb.ingest.importing import Wanted, import_files
from pitdb_tests import tiny


def test_readers_agree_on_apples_past_with_one_recent_ticker_file(corpus, home):
    files = read_import_list(corpus / "starter.tsv", Wanted(corpus))
    tickers = max((file for file in files if "company_tickers" in str(file.path)), key=lambda file: file.captured_at)
    import_files(home, [tickers, *(file for file in files if "CIK0000320193" in file.path.name)])
    db = tiny.released(home)
    times = [datetime.fromisoformat(time) for time in ("2023-08-03 16:00", "2023-08-04 16:00", "2009-10-28 09:00")]
    for subject in ({"symbol": "AAPL"}, {"security_id": db.resolve("AAPL", on=tickers.captured_at)}):
        joined = db.join(pl.DataFrame({**subject, "time": times}), at="time", items=["net_income"], period="TTM")
        assert joined["net_income"].to_list() == [94_321e6, 94_760e6, 5_704e6]
    assert 5_704e6 in db.as_of(times[2]).fundamentals("AAPL", items=["net_income"])["value"]
