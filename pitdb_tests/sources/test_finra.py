import json
from datetime import date

import polars as pl
import pytest

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.short_selling import FACILITY_SHORT_SALES, SHORT_POSITIONS, SHORT_SALES
from pitdb.errors import UnreadableFile
from pitdb.sources.crawling import Scope
from pitdb.sources.endpoint import Cause
from pitdb.sources.finra.provider import FINRA
from pitdb.sources.finra.short_interest import short_interest, short_interest_query
from pitdb.sources.finra.short_volume import short_volume
from pitdb_tests.support import parsed

INTEREST = (
    "symbolCode|issueName|marketClassCode|currentShortPositionQuantity|previousShortPositionQuantity|revisionFlag"
)
VOLUME = "Date|Symbol|ShortVolume|ShortExemptVolume|TotalVolume|Market"


def interest(*lines):
    return "\n".join([f"{INTEREST}|settlementDate", *lines, ""]).encode()


def volume(*lines, count=None, header=VOLUME):
    return "\r\n".join([header, *lines, str(len(lines) if count is None else count), ""]).encode()


def scope(since, today, whole_market=False):
    return Scope(today=today, since=since, whole_market=whole_market, symbols=(), ciks=(), table=pl.LazyFrame)


def test_symbols_that_look_like_nothing_and_bare_quotes_are_text():
    body = interest('NA|"Dogs" of the Dow|NNM|5|4||2023-03-15', "TRUE|TrueCar|NNM|7|6||2023-03-15")
    rows, _ = parsed(short_interest, body, SYMBOL_EVIDENCE)
    assert rows["symbol", "name"].rows() == [("NA", '"Dogs" of the Dow'), ("TRUE", "TrueCar")]


def test_a_file_with_every_field_quoted_reads_the_same():
    plain = interest("AAA|A Inc|NYSE|5|4||2023-03-15")
    quoted = b"\n".join(b'"' + line.replace(b"|", b'"|"') + b'"' for line in plain.splitlines())
    assert parsed(short_interest, quoted, SHORT_POSITIONS)[0].equals(parsed(short_interest, plain, SHORT_POSITIONS)[0])


@pytest.mark.parametrize(
    ("cycle", "before"),
    [("2021-06-15", date(2021, 5, 28)), ("2020-08-31", date(2020, 8, 14)), ("2022-01-14", date(2021, 12, 31))],
)
def test_a_revision_flag_corrects_the_cycle_before(cycle, before):
    rows, _ = parsed(short_interest, interest(f"AAA|A|NYSE|5|4|R|{cycle}", f"BBB|B|NYSE|9|8||{cycle}"), SHORT_POSITIONS)
    revisions = rows.filter(pl.col("settlement_date") < pl.col("cycle_date"))
    assert revisions["symbol", "settlement_date", "shares_short"].rows() == [("AAA", before, 4)]


def test_each_row_is_evidence_of_where_a_symbol_traded():
    body = interest("AAA|A|SC|5|4||2023-03-15", "BBBQ|B|OTC|9|8||2023-03-15")
    assert parsed(short_interest, body, SYMBOL_EVIDENCE)[0]["symbol", "exchange"].rows() == [
        ("AAA", "Nasdaq"),
        ("BBBQ", "OTC"),
    ]


def test_the_query_api_has_the_same_fields():
    record = {"symbolCode": "BRKB", "currentShortPositionQuantity": 12, "settlementDate": "2024-06-14", "other": 1.5}
    rows, _ = parsed(short_interest_query, json.dumps([record | {"revisionFlag": None}]).encode(), SHORT_POSITIONS)
    assert rows["symbol", "shares_short"].rows() == [("BRKB", 12)]


def test_short_interest_that_is_cut_short_is_refused():
    with pytest.raises(UnreadableFile, match="cut short"):
        parsed(short_interest, interest("AAA|A|NYSE|5|4||2023-03-15", "BBB|B|NYSE|12"), SHORT_POSITIONS)


def test_case_tells_a_preferred_from_another_company():
    body = volume("20210127|TpC|1|0|2|Q,N", "20210127|TPC|3.5|0|4|Q", "20210127|BRK/B|5|0|6|B,Q,N")
    rows, _ = parsed(short_volume, body, SHORT_SALES)
    assert rows["symbol", "short_volume"].rows() == [("T.PRC", 1), ("TPC", 3.5), ("BRK.B", 5)]


def test_one_facility_is_never_the_consolidated_figure():
    body = volume("20100104|AAA|1|2|Q", header="Date|Symbol|ShortVolume|TotalVolume|Market")
    rows, _ = parsed(short_volume, body, FACILITY_SHORT_SALES, name="renamed.txt")
    assert rows["facility", "total_volume", "short_exempt_volume"].rows() == [("FNSQ", 2, None)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [(volume("20210127|AAA|1|0|2|Q,N", count=2), "counts 2"), (volume("20210127|AAA|1|0|2|Q,N")[:-8], "cut short")],
)
def test_the_trailer_is_checked(body, cause):
    with pytest.raises(UnreadableFile, match=cause):
        parsed(short_volume, body, SHORT_SALES)


def test_only_published_files_are_asked_for():
    cycles = short_interest.crawl.requests(scope(date(2021, 1, 1), date(2021, 2, 8)))
    assert [each["day"] for each in cycles] == ["20210115", "20201231"]
    days = short_volume.crawl.requests(scope(date(2021, 1, 15), date(2021, 1, 20)))
    assert [each["day"] for each in days] == ["20210119", "20210115"]
    assert FINRA.refusal(403, b"<Code>AccessDenied</Code>").cause is Cause.NOT_YET
