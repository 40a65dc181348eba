"""Cover pages in a filing's own XBRL."""

import io
from datetime import date

import pytest

from pitdb import limits
from pitdb.datasets.share_classes import CLASS_COUNTS
from pitdb.engine.catalog import built_in
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Scope
from pitdb.sources.registry import identify
from pitdb.sources.sec.documents.endpoints import cover_page
from pitdb.sources.sec.documents.wanted import covers_to_read
from pitdb_tests.sources.covers import count, fact, page
from pitdb_tests.support import CAPTURED_AT, frame, parsed

TWO_CLASSES = (count("A", "1,200", scale=3), count("B", "300"))


def classes(*facts):
    body = page(*facts)
    assert identify(Capture(io.BytesIO(body), CAPTURED_AT))[0] is cover_page
    return parsed(cover_page, body, CLASS_COUNTS)[0].select("share_class", "shares", "symbol", "conversion_rate").rows()


def test_a_symbol_s_class_is_in_its_context_or_its_title():
    assert [row[2] for row in classes(*TWO_CLASSES, fact("TradingSymbol", "XYZ", "B"))] == [None, "XYZ"]
    titled = fact("TradingSymbol", "XYZ"), fact("Security12bTitle", "Class B Common Stock")
    assert classes(*TWO_CLASSES, *titled) == [("A", 1_200_000, None, None), ("B", 300, "XYZ", 1)]


def test_a_bond_s_symbol_is_no_class_s():
    bond = fact("TradingSymbol", "XYZB", "N"), fact("Security12bTitle", "2.5% Notes due 2040", "N")
    assert [row[2] for row in classes(*TWO_CLASSES, *bond)] == [None, None]


@pytest.mark.parametrize(
    ("evidence", "rate"),
    [
        ([fact("CommonStockConversionRate", "4.0", "B")], 4),
        ([fact("EarningsPerShareBasic", "2", "A"), fact("EarningsPerShareBasic", "3,000", "B")], 1500),
        ([fact("EarningsPerShareBasic", "2", "A"), fact("EarningsPerShareBasic", "1.8", "B")], 1),
    ],
)
def test_a_class_s_worth_is_stated_or_follows_from_its_eps(evidence, rate):
    assert classes(*TWO_CLASSES, fact("TradingSymbol", "XYZ", "A"), *evidence)[1][3] == rate


def test_entities_and_a_page_past_the_limit_are_refused(monkeypatch):
    with pytest.raises(UnreadableFile, match="declares entities"):
        parsed(cover_page, b'<!DOCTYPE html [<!ENTITY a "b">]>' + page(*TWO_CLASSES), CLASS_COUNTS)
    with pytest.raises(UnreadableFile, match="cut short"):
        parsed(cover_page, page(*TWO_CLASSES)[:-20], CLASS_COUNTS)
    monkeypatch.setattr(limits, "MAX_XBRL_BYTES", 100)
    with pytest.raises(UnreadableFile, match="past the limit of 100"):
        parsed(cover_page, page(*TWO_CLASSES), CLASS_COUNTS)


def test_only_reports_without_a_count_in_companyfacts_are_crawled():
    reports = [{"cik": cik, "accession": f"{cik}-24-1"} for cik in (1, 2)]
    rows = {
        "filings": reports,
        "balance_checks": reports,
        "fundamentals": [reports[0] | {"concept": "EntityCommonStockSharesOutstanding"}],
    }
    filed = {"form": "10-K", "filing_date": date(2024, 2, 1), "primary_document": "report.htm"}

    def table(name):
        return frame(built_in().tables[name], *rows[name], **filed).lazy()

    scope = Scope(date(2024, 3, 1), date(2024, 1, 1), False, (), (1, 2), table)
    assert list(covers_to_read(scope)) == [{"cik": "2", "folder": "2241", "document": "report"}]
