"""The statement data sets, the bulk zips and the acceptance clock."""

import io
import json
import zipfile
from datetime import UTC, date, datetime

import polars as pl
import pytest

from pitdb.datasets.facts import FACTS
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.industries import FILING_INDUSTRIES
from pitdb.datasets.ownership import HOLDING_LINES
from pitdb.errors import UnreadableFile
from pitdb.release.known_figures import KNOWN_FIGURES, disagreements
from pitdb.sources.capture import Capture
from pitdb.sources.registry import identify
from pitdb.sources.sec import data_sets
from pitdb.sources.sec.companyfacts import companyfacts_zip
from pitdb.sources.sec.ownership_sets import holdings_data_set
from pitdb.sources.sec.statement_sets import quarters_before, statement_data_set
from pitdb.sources.sec.submissions import submissions, submissions_zip
from pitdb.tables.fundamentals import FUNDAMENTALS
from pitdb.tables.industry_history import industries_by_code, industry_history
from pitdb.tables.period_ends import PERIOD_ENDS, period_ends
from pitdb.tables.xbrl_facts import XBRL_FACTS, xbrl_facts
from pitdb_tests.support import CAPTURED_AT, built, frame, parsed, reasons, run

SUB = "adsh\tcik\tname\tsic\tform\tfiled\taccepted\nA\t7\tACME\t3571\t10-Q\t20200722\t2020-07-22 16:41:00.0\n"
OLD = """adsh\ttag\tversion\tcoreg\tddate\tqtrs\tuom\tvalue\tfootnote
A\tRevenues\tus-gaap/2019\tSubsidiary\t20200630\t1\tUSD\t4\t"Other means
A\tRevenues\tus-gaap/2019\t\t20200630\t1\tUSD\t10\t
A\tOwnTag\tA\t\t20200630\t1\tUSD\t5\t
"""
NEW = """adsh\ttag\tversion\tddate\tqtrs\tuom\tsegments\tcoreg\tvalue\tfootnote
A\tRevenues\tus-gaap/2019\t20200630\t1\tUSD\tRegion=Asia;\t\t4\t"a ""quoted""\tnote"
A\tRevenues\tus-gaap/2019\t20200630\t1\tUSD\t\t\t10\t
"""


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, body in members.items():
            archive.writestr(name, body if isinstance(body, str) else json.dumps(body))
    return file.getvalue()


def endpoint_of(body):
    found = identify(Capture(io.BytesIO(body), CAPTURED_AT))
    return found and found[0]


@pytest.mark.parametrize("numbers", [OLD, NEW])
def test_both_layouts_give_only_the_consolidated_figure(numbers):
    body = zipped({"sub.txt": SUB, "num.txt": numbers})
    assert endpoint_of(body) is statement_data_set
    facts, _ = parsed(statement_data_set, body, FACTS)
    assert facts.select("cik", "taxonomy", "period_start", "period_end", "value").rows() == [
        (7, "us-gaap", date(2020, 4, 1), date(2020, 6, 30), 10)
    ]
    entries, _ = parsed(statement_data_set, body, FILING_ENTRIES)
    assert entries["accepted_at"].to_list() == [datetime(2020, 7, 22, 20, 41, 30, tzinfo=UTC)]


@pytest.mark.parametrize("numbers", [OLD, NEW.replace("\tnote", "\nnote")])
def test_a_data_set_gives_the_same_rows_in_pieces(numbers, monkeypatch):
    body = zipped({"sub.txt": SUB, "num.txt": numbers})
    whole, _ = parsed(statement_data_set, body, FACTS)
    monkeypatch.setattr(data_sets, "_PIECE_BYTES", 1)
    facts, log = parsed(statement_data_set, body, FACTS)
    assert (facts.rows(), facts.height, log.height) == (whole.rows(), 1, 0)


def test_the_lines_of_a_13f_are_numbered_across_pieces(monkeypatch):
    header = "ACCESSION_NUMBER INFOTABLE_SK CUSIP NAMEOFISSUER TITLEOFCLASS SSHPRNAMT SSHPRNAMTTYPE PUTCALL VALUE\n"
    lines = 'A 10 X "x""s" COM 1 SH  1\nB 7 Y y COM 1 SH  1\nA 9 Z z COM 1 SH  1\n'
    tables = {
        "SUBMISSION.tsv": "ACCESSION_NUMBER CIK SUBMISSIONTYPE FILING_DATE PERIODOFREPORT\n"
        "A 1 13F-HR 15-MAY-2020 31-MAR-2020\nB 2 13F-HR 15-MAY-2020 31-MAR-2020\n",
        "COVERPAGE.tsv": "ACCESSION_NUMBER AMENDMENTTYPE AMENDMENTNO\n",
        "INFOTABLE.tsv": header + lines,
    }
    monkeypatch.setattr(data_sets, "_PIECE_BYTES", 1)
    body = zipped({name: text.replace(" ", "\t") for name, text in tables.items()})
    rows, _ = parsed(holdings_data_set, body, HOLDING_LINES)
    assert rows.select("manager_cik", "line", "issuer_name").rows() == [(1, 2, 'x"s'), (2, 1, "y"), (1, 1, "z")]


def test_a_data_set_with_no_rows_is_an_error():
    with pytest.raises(UnreadableFile, match="no rows"):
        parsed(statement_data_set, zipped({"sub.txt": SUB, "num.txt": NEW.splitlines()[0]}), FACTS)


def test_the_quarters_end_with_the_last_whole_one():
    assert [each["quarter"] for each in quarters_before(date(2021, 4, 1), date(2020, 12, 31))] == ["2021q1", "2020q4"]


def test_rounded_dates_snap_to_known_periods_and_companyfacts_comes_first():
    rounded, _ = parsed(statement_data_set, zipped({"sub.txt": SUB, "num.txt": NEW}), FACTS)
    exact = rounded.with_columns(
        period_start=date(2020, 3, 29), period_end=date(2020, 6, 27), has_rounded_dates=pl.lit(None, pl.Boolean)
    )

    def facts_with(*others):
        given = {FACTS: pl.concat([rounded, *others])}
        rows = built(xbrl_facts, given | {PERIOD_ENDS: built(period_ends, given, 2020)}, 2020).filter(accession="A")
        return rows.select("period_start", "period_end", "value", "has_rounded_dates").rows()

    assert facts_with() == [(date(2020, 4, 1), date(2020, 6, 30), 10, True)]
    assert facts_with(exact.with_columns(accession=pl.lit("B"))) == [(date(2020, 3, 29), date(2020, 6, 27), 10, False)]
    assert facts_with(exact.with_columns(value=11.0)) == [(date(2020, 3, 29), date(2020, 6, 27), 11, False)]


def filer(cik, stamp, days=range(1, 11)):
    dates = [f"2023-08-{day:02d}" for day in days]
    recent = {"accessionNumber": dates, "filingDate": dates, "form": ["8-K"] * len(dates)}
    recent["acceptanceDateTime"] = [f"{day}T{stamp}.000Z" for day in dates]
    return {"cik": str(cik), "entityType": "operating", "name": "ACME", "filings": {"recent": recent}}


def test_each_file_of_the_bulk_zip_decides_its_own_clock_and_a_bad_one_is_logged():
    members = [filer(1, "20:30:21"), filer(2, "08:30:21"), filer(3, "12:30:00"), {}, {"cik": "5", "filings": 0}]
    body = zipped({f"CIK{at:010d}.json": each for at, each in enumerate(members, 1)} | {"placeholder.txt": ""})
    assert endpoint_of(body) is submissions_zip
    entries, log = parsed(submissions_zip, body, FILING_ENTRIES)
    assert entries.select("cik", "clock", pl.col("accepted_at").dt.hour()).unique().sort("cik").rows() == [
        (1, "utc", 20),
        (2, "eastern", 12),
        (3, "assumed_eastern", 16),
    ]
    assert log["row_key"].to_list() == ["cik=0000000005"]


def test_times_with_the_offset_added_twice_are_put_back_and_warned_of():
    shifted = filer(1, "20:30:28", range(1, 5))
    shifted["filings"]["recent"]["acceptanceDateTime"] = [f"2023-08-0{day + 1}T00:30:28.000Z" for day in range(1, 5)]
    entries, log = parsed(submissions, json.dumps(shifted).encode(), FILING_ENTRIES)
    assert entries.select("clock", pl.col("accepted_at").dt.hour()).unique().rows() == [("unshifted", 20)]
    assert "hours late" in log["reason"].item()


def test_the_last_thirty_days_of_a_utc_file_are_read_as_new_york_time():
    body = json.dumps(filer(1, "20:30:21")).encode()
    entries, _ = parsed(submissions, body, FILING_ENTRIES, datetime(2023, 9, 5, 12, tzinfo=UTC))
    assert entries["clock"].to_list() == ["utc"] * 5 + ["assumed_eastern"] * 5


def test_the_bulk_zip_of_facts_is_told_from_a_users_zip():
    fact = {"end": "2020-06-30", "val": 5, "accn": "A", "form": "10-Q", "filed": "2020-07-22"}
    company = {"cik": 7, "entityName": "ACME", "facts": {"us-gaap": {"Assets": {"units": {"USD": [fact]}}}}}
    members = {"CIK0000000006.json": {}, "CIK0000000007.json": company}
    assert endpoint_of(zipped(members)) is companyfacts_zip
    assert endpoint_of(zipped({"CIK0000000007.json": company, "prices.csv": "date,close"})) is None
    assert parsed(companyfacts_zip, zipped(members), FACTS)[0].select("cik", "value").rows() == [(7, 5)]
    with pytest.raises(UnreadableFile, match="cut short"):
        parsed(companyfacts_zip, zipped(members)[:-30], FACTS)


def test_an_industry_stands_from_its_filing_until_the_next_change():
    codes = {2010: 3571, 2011: 3571, 2012: 0, 2013: 7372}
    rows = ({"accession": str(year), "filing_date": date(year, 3, 1), "sic": sic} for year, sic in codes.items())
    given = {FILING_INDUSTRIES: frame(FILING_INDUSTRIES, *rows, cik=7)}
    years = (pl.col(name).dt.year() for name in ("available_at", "superseded_at"))
    assert built(industry_history, given).select("sic", "ff12", "ff49", *years).rows() == [
        (3571, "BusEq", "Hardw", 2010, 2013),
        (7372, "BusEq", "Softw", 2013, None),
    ]
    assert reasons(run(industry_history, given)[industry_history.tables[0]]) == ["sic is not an industry's code"]
    assert [len(set(industries_by_code(scheme).values())) + 1 for scheme in ("ff12", "ff49")] == [12, 49]


def test_the_gate_objects_to_a_known_figure_that_is_wrong_or_lost():
    known = KNOWN_FIGURES.filter(company="IBM").drop("company").row(0, named=True)
    fact = frame(XBRL_FACTS, {name: known[name] for name in ("cik", "accession", "period_end", "value")})

    def objections(*figures, facts=fact):
        return " ".join(disagreements(frame(FUNDAMENTALS, *figures).lazy(), facts.lazy()))

    assert objections(known) == objections(facts=fact.clear()) == ""
    assert "IBM's assets at 2009-06-30 is 103,655, but" in objections(known | {"value": 103_655})
    assert "is missing" in objections()
