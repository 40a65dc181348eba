"""An issuer with two classes, whose counts only its report's own XBRL has."""

import json
from datetime import UTC, date, datetime

import polars as pl

from pitdb.crawl.crawler import Crawler
from pitdb.demo import Reply
from pitdb_tests import tiny
from pitdb_tests.crawl.rig import NOW, home_for
from pitdb_tests.sources.covers import count, fact, page

ACCESSION = "0000000007-24-000001"
REPORT = {
    "accessionNumber": [ACCESSION],
    "form": ["10-Q"],
    "filingDate": ["2024-10-25"],
    "reportDate": ["2024-09-30"],
    "acceptanceDateTime": ["2024-10-25T16:30:00.000Z"],
    "primaryDocument": ["xyz-20240930.htm"],
}
REPLIES = {
    "company_tickers_exchange.json": tiny.ticker_file((7, "Two Classes Inc", "XYZ")).encode(),
    "submissions/CIK0000000007.json": json.dumps(
        {"cik": "7", "name": "Two Classes Inc", "filings": {"recent": REPORT}}
    ).encode(),
    "companyfacts/CIK0000000007.json": tiny.company_facts(7, (ACCESSION, "2024-10-25", "2024-09-30", 5e9)).encode(),
    "/7/000000000724000001/xyz-20240930.htm": page(
        count("A", "1,200", scale=3), count("B", "300,000"), fact("TradingSymbol", "XYZ", "A"), day="2024-10-21"
    ),
}


def test_an_update_fetches_the_cover_once_and_tells_which_class_trades(tmp_path, server):
    server.respond = lambda request: next(Reply(body) for end, body in REPLIES.items() if request.path.endswith(end))
    asking = {"sec": ["company_tickers_exchange", "submissions", "companyfacts", "cover_page"]}
    home = home_for(tmp_path, server, asking, ["XYZ"], since=date(2024, 1, 1))
    for _ in range(2):
        with Crawler(home, clock=lambda: NOW) as crawler:
            crawler.update(lambda tables: [tiny.build_only(home, table.name) for table in tables])
            assert crawler.report().failures == []
    assert len(server.requests) == len(REPLIES)
    classes = tiny.build_only(home, "class_shares").sort("share_class")
    assert classes["share_class", "shares", "security_id"].rows() == [("A", 1_200_000, 1), ("B", 300_000, None)]
    rows = pl.DataFrame({"symbol": "XYZ", "time": [datetime(2024, 10, day, tzinfo=UTC) for day in (25, 28)]})
    joined = tiny.released(home).join(rows, "class_shares", at="time", items=["A", "B"])
    assert joined["A", "B"].rows() == [(None, None), (1_200_000, 300_000)]
