import io
import zipfile
from datetime import date

import polars as pl
import pytest

from pitdb.clock.instants import as_instant
from pitdb.datasets.documents import DOCUMENT_TEXTS
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.industries import FILING_INDUSTRIES
from pitdb.datasets.ownership import HOLDING_LINES, INSIDER_LINES
from pitdb.datasets.removals import REMOVALS
from pitdb.demo import SMALL, render, simulate
from pitdb.errors import UnreadableFile
from pitdb.sources.crawling import Scope
from pitdb.sources.sec.documents.endpoints import complete_submission, filing_header, xml_form
from pitdb.sources.sec.documents.insider_form import typed_symbol
from pitdb.sources.sec.documents.items import item_codes
from pitdb.sources.sec.documents.plain_text import plain_text
from pitdb.sources.sec.fails import fails_to_deliver
from pitdb.sources.sec.indexes import daily_index, quarterly_index
from pitdb.sources.sec.ownership_sets import holdings_data_set, insider_data_set
from pitdb.tables.filings import FILINGS
from pitdb_tests.support import frame, parsed

ACCESSION = "0000000001-24-000001"


@pytest.fixture(scope="module")
def market():
    return simulate(SMALL)


def fetch(market, endpoint, **params):
    reply = render(market, endpoint.urls[0].format(**params))
    assert reply.status == 200
    return reply.body


def scope(since, today, filings=None, whole_market=True):
    return Scope(today=today, since=since, whole_market=whole_market, symbols=(), ciks=(1,), table=lambda _: filings)


def submission(form, document, stamp="<ACCEPTANCE-DATETIME>20240429090018\n"):
    return (
        f"<SEC-DOCUMENT>{ACCESSION}.txt : 20240614\n<SEC-HEADER>{ACCESSION}.hdr.sgml : 20240614\n{stamp}"
        f"ACCESSION NUMBER:\t{ACCESSION}\nCONFORMED SUBMISSION TYPE:\t{form}\nFILED AS OF DATE:\t20240429\n"
        "OWNER DATA:\nCENTRAL INDEX KEY:\t0000000002\nSTANDARD INDUSTRIAL CLASSIFICATION:\t[0000]\n"
        "COMPANY DATA:\nCENTRAL INDEX KEY:\t0000000001\nSTANDARD INDUSTRIAL CLASSIFICATION:\tCROPS [0100]\n"
        f"</SEC-HEADER>\n<DOCUMENT>\n<TYPE>{form}\n<TEXT>\n{document}\n</TEXT>\n</DOCUMENT>\n</SEC-DOCUMENT>"
    ).encode()


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.tsv", text)
    return buffer.getvalue()


def test_a_header_gives_each_party_its_entry_and_its_own_industry():
    entries, _ = parsed(complete_submission, submission("10-K", "text"), FILING_ENTRIES)
    accepted = as_instant("2024-04-29 09:00:18")
    assert entries["cik", "accepted_at", "released_at"].rows() == [(2, accepted, None), (1, accepted, None)]
    industries, _ = parsed(complete_submission, submission("10-K", "text"), FILING_INDUSTRIES)
    assert industries["cik", "sic"].rows() == [(1, 100)]


def test_a_private_letter_is_released_at_the_end_of_its_stamped_day():
    entries, _ = parsed(complete_submission, submission("CORRESP", "text", "<PRIVATE-TO-PUBLIC>\n"), FILING_ENTRIES)
    assert entries["clock", "released_at"].row(0) == ("date_only", as_instant("2024-06-14 23:59:59"))


def test_a_part_of_the_items_never_passes_for_all():
    assert item_codes(["Results of Operations and Financial Condition", "Other Events"], "2020-01-01") == "2.02,8.01"
    assert item_codes(["Results of Operations and Financial Condition", "Something New"], "2020-01-01") is None
    assert item_codes(["Other events"], "2003-01-01") is None


@pytest.mark.parametrize("entity", ['SYSTEM "file:///{secret}"', '"inner"'])
@pytest.mark.parametrize("wrapped", [False, True])
def test_entities_are_never_resolved(tmp_path, entity, wrapped):
    (secret := tmp_path / "secret").write_text("AAA")
    xml = f"<!DOCTYPE d [<!ENTITY e {entity.format(secret=secret)}>]><ownershipDocument>&e;</ownershipDocument>"
    endpoint, body = (
        (complete_submission, submission("4", f"<XML>{xml}</XML>")) if wrapped else (xml_form, xml.encode())
    )
    with pytest.raises(UnreadableFile, match="entities"):
        parsed(endpoint, body, INSIDER_LINES)


@pytest.mark.parametrize(
    ("endpoint", "body"),
    [
        (complete_submission, submission("8-K", "a long text")[:-40]),
        (filing_header, submission("8-K", "")[:200]),
        (xml_form, b"<informationTable><infoTable>"),
        (insider_data_set, zipped(SUBMISSION="a" * 500)[:-30]),
        (daily_index, b"CIK|Company Name\n" + b"-" * 80 + b"\n1|A|4|20240429|edgar/da"),
    ],
)
def test_a_file_that_is_cut_short_is_refused(endpoint, body):
    with pytest.raises(UnreadableFile, match="cut short"):
        parsed(endpoint, body, FILING_ENTRIES)


def test_a_data_set_without_its_holdings_is_refused_by_name():
    body = zipped(
        SUBMISSION="ACCESSION_NUMBER\tCIK\tSUBMISSIONTYPE\tFILING_DATE\tPERIODOFREPORT\n",
        COVERPAGE="ACCESSION_NUMBER\tAMENDMENTTYPE\tAMENDMENTNO\n",
    )
    with pytest.raises(UnreadableFile, match=r"lacks INFOTABLE\.tsv"):
        parsed(holdings_data_set, body, HOLDING_LINES)


def test_a_form_in_free_text_is_logged():
    rows, log = parsed(complete_submission, submission("13F-HR", "APPLE 100"), HOLDING_LINES)
    assert (rows.height, log["reason"].to_list()) == (0, ["the form is free text, not XML"])


@pytest.mark.parametrize(
    ("typed", "symbol"),
    [("aapl", "AAPL"), ("(NYSE: BRK-B)", "BRK.B"), ("N/A", None), ("none", None), ("LEN, LEN.B", None), (None, None)],
)
def test_a_typed_symbol_is_cleaned_or_left_out(typed, symbol):
    assert typed_symbol(typed) == symbol


def test_plain_text_keeps_words_whole_and_table_rows_on_one_line():
    page = (
        "<html><title>x</title><p>Re<b>venue</b>\n rose&nbsp;5%</p><table><tr><td><p>EPS</p></td><td>1.25</td></table>"
    )
    assert plain_text(page) == "Revenue rose 5%\nEPS 1.25"


def test_a_daily_index_releases_what_it_lists_under_an_earlier_date():
    lines = [
        f"1|A|DRS|20220105|edgar/data/1/{ACCESSION}.txt",
        "2|B | C|4|20240429|edgar/data/2/0000000002-24-000001.txt",
    ]
    body = "\n".join(["CIK|Company Name|Form Type", "-" * 80, *lines]).encode()
    rows, _ = parsed(daily_index, body, FILING_ENTRIES)
    assert rows["form", "released_at"].rows() == [("DRS", as_instant("2024-04-29 23:59:59")), ("4", None)]


def test_fails_keep_the_first_and_last_day_of_each_pair():
    lines = [f"2021060{day}|000000001|AAA|5|A INC|." for day in (1, 2, 3)] + ["20210601|000000002|BBBXXXX|5|B|1"]
    body = "\n".join(
        ["SETTLEMENT DATE|CUSIP|SYMBOL|QUANTITY (FAILS)|DESCRIPTION|PRICE", *lines, "Trailer record count "]
    )
    rows, _ = parsed(fails_to_deliver, f"{body}4\n".encode(), SYMBOL_EVIDENCE)
    assert rows["symbol", "date"].rows() == [("AAA", date(2021, 6, 1)), ("AAA", date(2021, 6, 3))]
    with pytest.raises(UnreadableFile, match="trailer counts 5"):
        parsed(fails_to_deliver, f"{body}5\n".encode(), SYMBOL_EVIDENCE)


@pytest.mark.parametrize(
    ("endpoint", "period", "dataset"),
    [(insider_data_set, "2023q2", INSIDER_LINES), (holdings_data_set, "01mar2024-31may2024", HOLDING_LINES)],
)
def test_a_data_set_and_the_filing_itself_give_the_same_rows(market, endpoint, period, dataset):
    rows, log = parsed(endpoint, fetch(market, endpoint, period=period), dataset)
    accession = rows["accession"][0]
    filed, _ = parsed(complete_submission, fetch(market, complete_submission, cik=1, accession=accession), dataset)
    assert log.is_empty()
    assert (
        rows.filter(accession=accession).drop("issuer_name", strict=False).rows()
        == filed.drop("issuer_name", strict=False).rows()
    )


def test_the_simulated_filings_are_read(market):
    def read(endpoint, dataset, filing):
        body = fetch(market, endpoint, folder=filing["accession"].replace("-", ""), **filing)
        return parsed(endpoint, body, dataset)[0]

    filings = market.table("filings")
    release = filings.filter(pl.col("items").str.contains("2.02")).row(-1, named=True)
    assert read(filing_header, FILING_ENTRIES, release)["accepted_at", "items"].rows() == [
        (release["accepted_at"], release["items"])
    ]
    assert "reports results" in read(complete_submission, DOCUMENT_TEXTS, release).filter("reports_results")["text"][-1]
    removal = filings.filter(form="25-NSE").row(0, named=True)
    assert read(complete_submission, REMOVALS, removal)["cik"].to_list() == [removal["cik"]]


@pytest.mark.parametrize("endpoint", [quarterly_index, daily_index, insider_data_set, holdings_data_set])
def test_the_whole_markets_files_exist_where_the_crawler_asks(market, endpoint):
    since = date(2023, 10, 1)
    wanted = list(endpoint.crawl.requests(scope(since, market.today)))
    assert all(parsed(endpoint, fetch(market, endpoint, **each), endpoint.yields[0])[0].height for each in wanted[:1])
    assert wanted
    assert not list(endpoint.crawl.requests(scope(since, market.today, whole_market=False)))


def test_13f_data_sets_changed_their_names_in_2024():
    wanted = holdings_data_set.crawl.requests(scope(date(2023, 10, 1), date(2024, 6, 1)))
    assert [each["period"] for each in wanted] == ["01mar2024-31may2024", "01jan2024-29feb2024", "2023q4"]


def test_the_crawler_reads_the_watchlists_releases_and_forms_and_times_its_reports():
    filings = frame(
        FILINGS,
        {"accession": "release", "form": "8-K", "items": "2.02,9.01"},
        {"accession": "other-news", "form": "8-K", "items": "5.02"},
        {"accession": "timed", "form": "10-K", "clock": "utc"},
        {"accession": "insider", "form": "4"},
        {"accession": "too-old", "form": "4", "filing_date": date(2020, 1, 2)},
        {"accession": "unwatched", "form": "4", "cik": 2},
        cik=1,
        filing_date=date(2024, 5, 1),
        clock="assumed_eastern",
    )
    asked = scope(date(2024, 1, 1), date(2024, 6, 1), filings.lazy(), whole_market=False)
    assert [each["accession"] for each in complete_submission.crawl.requests(asked)] == ["release", "insider"]
    assert [each["accession"] for each in filing_header.crawl.requests(asked)] == ["other-news"]
