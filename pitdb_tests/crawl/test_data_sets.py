"""The statement data sets come all together or not at all, and the whole market comes in bulk."""

from datetime import date, timedelta

import pytest

from pitdb.crawl.crawler import Crawler
from pitdb.crawl.request import Request
from pitdb.demo import LoopbackServer
from pitdb.demo.server import Reply
from pitdb.ingest.parse import parse_source
from pitdb.sources.sec.companyfacts import companyfacts
from pitdb.sources.sec.statement_sets import statement_data_set
from pitdb_tests.crawl.rig import NOW, crawl, entries, for_the_market, home_for, said
from pitdb_tests.support import pitdb

QUARTERS = ("2024q3", "2024q2", "2024q1")


@pytest.fixture
def spoilt():
    """Replies by the end of the path, in place of the provider's."""
    return {}


@pytest.fixture
def server(providers, spoilt):
    def respond(request):
        return spoilt.get(request.path.rpartition("/")[2]) or providers(request)

    with LoopbackServer(respond) as running:
        yield running


def reload(home):
    with Crawler(home, ["sec"], clock=lambda: NOW) as crawler:
        return crawler.reload([Request.of(statement_data_set, {"quarter": each}) for each in QUARTERS])


def whole_market(path, server, *endpoints):
    return for_the_market(path, server, {"sec": endpoints})


def test_only_the_newest_quarter_may_be_missing(tmp_path, server, spoilt):
    home = home_for(tmp_path, server, {})
    spoilt["2024q3.zip"] = Reply(status=404, body=b"")
    assert reload(home)
    assert sorted(each.params["quarter"] for each in entries(home)) == ["2024q1", "2024q2"]


@pytest.mark.parametrize(("status", "body"), [(404, b""), (500, b""), (200, b"PK\x03\x04 cut short")])
def test_any_other_failure_holds_every_zip_back_until_it_is_mended(tmp_path, server, spoilt, status, body):
    home = whole_market(tmp_path, server, "statement_data_set")
    spoilt["2024q1.zip"] = Reply(status=status, body=body)
    assert "2024q1.zip" in said(crawl(home), "failed")
    assert not reload(home)
    assert entries(home) == []
    spoilt.clear()
    assert said(crawl(home), "failed") == ""
    assert sorted(each.params["quarter"] for each in entries(home)) == sorted(QUARTERS)


def test_the_command_says_which_zip_failed(tmp_path, server):
    home_for(tmp_path, server, {"sec": ["statement_data_set"]})
    done = pitdb("reload", "--quarters", "2", home=tmp_path, expect=1)  # The simulated market ends long before today.
    assert "1 request, failed" in done.stdout
    assert "none was loaded" in done.stderr


def test_the_whole_market_comes_in_two_zips(tmp_path, server):
    home = whole_market(tmp_path, server, "submissions", "companyfacts", "submissions_zip", "companyfacts_zip")
    crawl(home)
    assert sorted(each.endpoint for each in entries(home)) == ["companyfacts_zip", "submissions_zip"]
    parsed = parse_source(home, "sec")
    assert parsed.failures == []
    assert {"facts", "filing_entries"} <= parsed.datasets.keys()


def requests_for(server, name):
    return sum(request.path.endswith(name) for request in server.requests)


def test_a_bulk_zip_is_fetched_once_unless_it_is_asked_for_again(tmp_path, server):
    home = whole_market(tmp_path, server, "companyfacts_zip")
    crawl(home)
    crawl(home, NOW + timedelta(days=100))
    assert requests_for(server, "companyfacts.zip") == 1
    crawl(home, NOW + timedelta(days=101), again=True)
    assert requests_for(server, "companyfacts.zip") == 2


@pytest.mark.parametrize(("status", "body"), [(404, b""), (200, b"PK\x03\x04 cut short")])
def test_a_bulk_zip_that_did_not_come_whole_is_fetched_again(tmp_path, server, spoilt, status, body):
    home = whole_market(tmp_path, server, "companyfacts_zip")
    spoilt["companyfacts.zip"] = Reply(status=status, body=body)
    assert "companyfacts.zip" in said(crawl(home), "failed")
    spoilt.clear()
    crawl(home)
    assert [entry.endpoint for entry in entries(home)] == ["companyfacts_zip"]


def test_a_company_that_has_no_facts_counts_as_answered(tmp_path, server):
    home, unknown = whole_market(tmp_path, server, "companyfacts"), Request.of(companyfacts, {"cik": "0000000007"})
    with Crawler(home, ["sec"], clock=lambda: NOW) as crawler:
        crawler.fetch([unknown])
        assert crawler.scope().answered_on("companyfacts") == {unknown.url: date(2024, 10, 30)}
