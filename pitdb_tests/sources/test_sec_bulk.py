"""The bulk zips: when they are fetched, how they are divided, and what a bad member costs."""

import io
import json
import struct
import zipfile
from datetime import date, timedelta

import polars as pl
import pytest

from pitdb import limits
from pitdb.datasets.facts import FACTS
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Scope
from pitdb.sources.registry import identify
from pitdb.sources.sec.companyfacts import companyfacts, companyfacts_zip
from pitdb.sources.sec.submissions import submissions, submissions_zip
from pitdb_tests.support import CAPTURED_AT, parsed

TODAY = date(2024, 10, 30)
FACT = {"end": "2020-06-30", "val": 5, "accn": "A", "fy": 2020, "fp": "Q2", "form": "10-Q", "filed": "2020-07-22"}
BAD = "CIK0000000002.json"


def facts_of(cik, *facts):
    return {"cik": cik, "entityName": "ACME", "facts": {"us-gaap": {"Assets": {"units": {"USD": facts or [FACT]}}}}}


def filings(count=1, filed="2020-07-22"):
    columns = {"filingDate": filed, "form": "8-K", "acceptanceDateTime": f"{filed}T12:00:00.000Z"}
    return {"accessionNumber": list(map(str, range(count)))} | {name: [text] * count for name, text in columns.items()}


def filer(cik, **recent):
    return {"cik": cik, "entityType": "operating", "name": "ACME", "filings": {"recent": filings(**recent)}}


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in members.items():
            name = name if isinstance(name, str) else f"CIK{name:010}.json"
            archive.writestr(name, body if isinstance(body, str) else json.dumps(body))
    return file.getvalue()


def overwritten(body, at, patch):
    return body[:at] + patch + body[at + len(patch) :]


def with_second(member, content):
    return zipped({1: member(1), 2: content, 3: member(3)})


def damaged(member, where, patch):
    """`where` counts from the second member's name in its own header, or with a minus in the directory."""
    body = with_second(member, member(2))
    return overwritten(body, (body.rindex if where < 0 else body.index)(BAD.encode()) + where, patch)


SPOILT = {
    "checksum": lambda member: damaged(member, -30, b"\0\0\0\0"),
    "deflate stream": lambda member: damaged(member, len(BAD), b"\xff\xff"),
    "compression method": lambda member: damaged(member, -36, struct.pack("<H", zipfile.ZIP_BZIP2)),
    "offset": lambda member: damaged(member, -4, struct.pack("<I", 7)),
    "cut short": lambda member: with_second(member, json.dumps(member(2))[:-9]),
    "empty": lambda member: with_second(member, ""),
    "shape": lambda member: with_second(member, member(2) | {"facts": [], "filings": 0}),
    "cik": lambda member: with_second(member, member(10**40)),
    "size": lambda member: with_second(member, member(2) | {"padding": "x" * 2_000}),
}
ZIPS = [(companyfacts_zip, FACTS, facts_of), (submissions_zip, FILING_ENTRIES, filer)]


@pytest.mark.parametrize(("endpoint", "dataset", "member"), ZIPS)
@pytest.mark.parametrize("fault", SPOILT)
def test_a_bad_member_costs_only_itself_and_is_named(endpoint, dataset, member, fault, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES_IN_MEMORY", 2_000)
    body = SPOILT[fault](member)
    assert identify(Capture(io.BytesIO(body), CAPTURED_AT))[0] is endpoint
    rows, log = parsed(endpoint, body, dataset)
    assert rows["cik"].to_list() == [1, 3]
    assert [reason.startswith(f"{BAD} in the zip cannot be read") for reason in log["reason"]] == [True]


@pytest.mark.parametrize("day", ["2020-13-45", "0000-00-00", "99999-01-01", ""])
def test_a_bad_date_costs_only_its_row(day):
    for (endpoint, dataset, member), bad in zip(
        ZIPS, (facts_of(2, FACT | {"filed": day}), filer(2, filed=day)), strict=True
    ):
        rows, log = parsed(endpoint, with_second(member, bad), dataset)
        assert rows["cik"].to_list() == [1, 3]
        assert [key.startswith("cik=2") for key in log["row_key"]] == [True]


def share_of(endpoint, dataset, body, share):
    pieces = endpoint.parse(Capture(io.BytesIO(body), CAPTURED_AT, share=share))
    return [row for its, rows in pieces if its is dataset for row in rows.rows()]


@pytest.mark.parametrize(("endpoint", "dataset", "member"), ZIPS)
@pytest.mark.parametrize("shares", [2, 3, 20])
def test_the_shares_add_up_to_the_whole(endpoint, dataset, member, shares):
    body = zipped({cik: member(cik) for cik in (5, 1, 4, 2, 6)} | {7: "{", 8: {}, "placeholder.txt": ""})
    divided = [row for number in range(shares) for row in share_of(endpoint, dataset, body, (number, shares))]
    assert endpoint.divisible
    assert divided == share_of(endpoint, dataset, body, (0, 1))


def test_shares_are_equal_in_size_and_keep_a_filers_pages_together():
    members = {"CIK0000000001-submissions-001.json": filings(90), 1: filer(1, count=10)}
    body = zipped(members | {cik: filer(cik, count=8) for cik in range(2, 10)})
    assert [len(share_of(submissions_zip, FILING_ENTRIES, body, (number, 2))) for number in (0, 1)] == [100, 64]


@pytest.mark.parametrize("share", [(0, 1), (0, 3), (2, 3)])
def test_a_zip_of_nothing_but_bad_members_is_refused(share):
    with pytest.raises(UnreadableFile, match="no company's file"):
        share_of(companyfacts_zip, FACTS, zipped({1: "{", 2: "["}), share)


def asked(
    reports, *, zip_age=100, asked_ago=(), with_facts=(), since=date(1993, 1, 1), of=(companyfacts, companyfacts_zip)
):
    """Whether the zip is wanted, and which CIKs. `reports` has each CIK's newest report. Ages are in days."""
    rows = [(cik, str(cik), "10-Q", TODAY - timedelta(age), None) for cik, age in reports.items()]
    schema = {
        "cik": pl.Int64,
        "accession": pl.String,
        "form": pl.String,
        "filing_date": pl.Date,
        "accepted_at": pl.Datetime,
    }
    tables = {
        "filings": pl.LazyFrame(rows, schema, orient="row"),
        "balance_checks": pl.LazyFrame({"accession": list(map(str, with_facts))}, {"accession": pl.String}),
    }
    company, bulk = of
    answers = {
        company.name: {company.urls[0].format(cik=f"{cik:010}"): TODAY - timedelta(age) for cik, age in asked_ago},
        bulk.name: {} if zip_age is None else {bulk.urls[0]: TODAY - timedelta(zip_age)},
    }
    scope = Scope(TODAY, since, True, (), (), tables.get, answered_on=answers.get)
    return bool(bulk.crawl.requests(scope)), [int(params["cik"]) for params in company.crawl.requests(scope)]


def test_until_a_zip_has_come_only_recent_reports_are_asked_for():
    assert asked({1: 3, 2: 90}, zip_age=None) == (True, [1])


@pytest.mark.parametrize("endpoints", [(companyfacts, companyfacts_zip), (submissions, submissions_zip)])
def test_a_gap_of_months_is_closed_company_by_company(endpoints):
    assert asked({1: 3, 2: 90, 3: 102, 4: 300}, of=endpoints) == (False, [1, 2, 3])


def test_a_report_is_asked_for_until_it_has_facts_or_a_week_has_shown_that_it_gets_none():
    reports = {1: 50, 2: 50, 3: 50, 4: 50}
    assert asked(reports, asked_ago=[(1, 60), (2, 44), (3, 43)], with_facts=[4]) == (False, [1, 2])


def test_the_zip_comes_again_when_it_is_cheaper_than_the_companies():
    reports = dict.fromkeys(range(7_000), 50)
    assert asked(reports) == (True, [])
    assert asked(reports, zip_age=0) == (False, [])


def test_the_zip_comes_again_when_no_index_covers_the_days_after_it():
    assert asked({}, since=TODAY - timedelta(90)) == (True, [])
    assert asked({}, since=TODAY + timedelta(90), zip_age=0) == (False, [])


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": "), (" , ", " : "), (" ,", ":")])
@pytest.mark.parametrize(
    ("fact", "expected"),
    [
        ({"start": "2020-04-01"} | FACT | {"frame": "CY2020Q2"}, (date(2020, 4, 1), 5, "10-Q")),
        (FACT | {"start": "2020-04-01"}, (date(2020, 4, 1), 5, "10-Q")),
        (FACT | {"fy": None, "fp": None, "val": -1.5e-7}, (None, -1.5e-7, "10-Q")),
        (FACT | {"val": "6", "form": None}, (None, 6, None)),
        (FACT | {"form": "10-Q, 8-K"}, (None, 5, "10-Q, 8-K")),
        (FACT | {"form": '10-"Q"'}, (None, 5, '10-"Q"')),
        (FACT | {"val": True}, "value is not a number"),
        (FACT | {"val": [5]}, "value is not a number"),
        (FACT | {"val": None}, "value is missing"),
        ({"start": "2020-02-30"} | FACT, "period_start is not a date"),
        (FACT | {"end": 20200630}, "period_end is not a date"),
    ],
)
def test_a_fact_reads_the_same_in_any_layout(fact, expected, separators):
    rows, log = parsed(companyfacts, json.dumps(facts_of(1, FACT, fact), separators=separators).encode(), FACTS)
    assert [*rows.select("period_start", "value", "form").rows(), *log["reason"]] == [(None, 5, "10-Q"), expected]
