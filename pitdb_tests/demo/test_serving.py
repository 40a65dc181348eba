import json
from datetime import date

import httpx
import pytest

from pitdb.demo import EVERYTHING, Faults, LoopbackServer, Providers, Reply, Request, daily_captures, render

AV = "https://www.alphavantage.co/query?function="
FMP = "https://financialmodelingprep.com/stable/"
TICKERS = "https://www.sec.gov/files/company_tickers.json"


def get(market, url):
    return json.loads(render(market, url).body)


def submissions(market, company):
    return get(market, f"https://data.sec.gov/submissions/CIK{company.cik:010}.json")


def test_the_server_answers_for_any_host_and_records_requests():
    def echo(request):
        return Reply(request.url.encode() * 100, status=418, headers={"Retry-After": "3"})

    url = "https://a.example/b/c?d=e"
    with LoopbackServer(echo) as server, httpx.Client(trust_env=False) as client:
        replies = [client.get(server.local(url), headers={"X-Key": "k"}) for _ in range(2)]
    assert {(each.status_code, each.text, each.headers["retry-after"]) for each in replies} == {(418, url * 100, "3")}
    assert replies[0].extensions["network_stream"] is replies[1].extensions["network_stream"]
    seen = [(each.host, each.path, each.query, each.headers["x-key"]) for each in server.requests]
    assert seen == [("a.example", "/b/c", {"d": "e"}, "k")] * 2


def test_advancing_a_day_brings_its_files(market):
    providers, tomorrow = Providers(market), market.next_day()
    urls = [
        f"https://cdn.finra.org/equity/regsho/daily/CNMSshvol{tomorrow.today:%Y%m%d}.txt",
        f"https://www.sec.gov/Archives/edgar/daily-index/2024/QTR4/master.{tomorrow.today:%Y%m%d}.idx",
    ]
    assert [providers(Request(url)).status for url in urls] == [403, 403]
    providers.advance()
    assert [providers(Request(url)).status for url in urls] == [200, 200]
    assert b"|10-Q|" in providers(Request(urls[1])).body


def test_a_daily_update_refetches_only_the_companies_that_filed(market):
    tomorrow = market.next_day()
    filed = tomorrow.table("statements").filter(filing_date=tomorrow.today)["cik"]
    urls = [capture.url for capture in daily_captures(tomorrow, EVERYTHING)]
    assert {int(url[-15:-5]) for url in urls if "companyfacts" in url} == set(filed) != set()


def test_vendors_use_todays_symbol_and_the_others_that_of_the_day(market):
    assert "2021-03-01" in get(market, f"{AV}TIME_SERIES_DAILY&symbol=ZNEW&outputsize=full")["Time Series (Daily)"]
    assert "Error Message" in get(market, f"{AV}TIME_SERIES_DAILY&symbol=ZOLD")
    assert get(market, f"{AV}HISTORICAL_OPTIONS&symbol=ZOLD&date=2021-03-01")["data"]
    assert not get(market, f"{AV}HISTORICAL_OPTIONS&symbol=ZNEW&date=2021-03-01")["data"]
    volumes = render(market, "https://cdn.finra.org/equity/regsho/daily/CNMSshvol20210301.txt").body
    assert b"|ZOLD|" in volumes and b"|ZDUO/B|" in volumes and b"|ZNEW|" not in volumes
    assert int(volumes.splitlines()[-1]) == len(volumes.splitlines()) - 2


def test_the_z_is_false_for_some_filers(market):
    def earnings_hours(case):
        recent = submissions(market, market.cases[case])["filings"]["recent"]
        rows = zip(recent["acceptanceDateTime"], recent["items"], strict=True)
        return {int(stamp[11:13]) for stamp, items in rows if "2.02" in items}

    assert earnings_hours("false_z") <= {16, 17}
    assert earnings_hours("after_close") <= {20, 21, 22}


def test_overflow_pages_hold_the_rest_of_the_filings(market):
    company = market.cases["split"]
    filings = submissions(market, company)["filings"]
    pages = [get(market, f"https://data.sec.gov/submissions/{file['name']}") for file in filings["files"]]
    served = [number for page in (filings["recent"], *pages) for number in page["accessionNumber"]]
    assert pages and served == market.table("filings", company)["accession"].reverse().to_list()


def test_companyfacts_holds_every_fact(market):
    company = market.cases["restatement"]
    content = get(market, f"https://data.sec.gov/api/xbrl/companyfacts/CIK{company.cik:010}.json")
    served = [
        (concept, row["accn"], date.fromisoformat(row["end"]), row["val"])
        for concepts in content["facts"].values()
        for concept, entry in concepts.items()
        for rows in entry["units"].values()
        for row in rows
    ]
    truth = market.table("facts", company)["concept", "accession", "period_end", "value"]
    assert sorted(served) == sorted(truth.rows())


def test_a_capped_reply_holds_the_newest_rows(market):
    url = f"{FMP}historical-price-eod/non-split-adjusted?symbol=ZSPL"
    newest = get(market, url)
    older = get(market, f"{url}&to={newest[-1]['date']}")
    assert len(newest) == market.size.price_cap
    closes = market.table("bars", market.cases["split"])["close"].reverse().to_list()
    assert [row["adjClose"] for row in newest + older[1:]] == closes


def test_vendors_serve_placeholder_dates(market):
    reports = get(market, f"{AV}EARNINGS&symbol=ZPLC")["quarterlyEarnings"]
    assert sum(row["reportedDate"] == row["fiscalDateEnding"] for row in reports) == 1
    assert sum(row["filingDate"] == row["date"] for row in get(market, f"{FMP}income-statement?symbol=ZPLC")) == 1


def test_fred_keeps_each_vintage(market):
    url = "https://api.stlouisfed.org/fred/series/observations?series_id=GDP&observation_end=2021-01-01"
    prints = get(market, f"{url}&realtime_start=1776-07-04&realtime_end=9999-12-31")["observations"]
    assert [row["realtime_end"] for row in prints] == ["2021-05-27", "2021-06-27", "9999-12-31"]
    assert [row["value"] for row in get(market, url)["observations"]] == [prints[-1]["value"]]


@pytest.mark.parametrize("url", [f"{FMP}splits?symbol=ZSPL&from=soon", f"{FMP}splits", f"{AV}HISTORICAL_OPTIONS"])
def test_a_malformed_request_is_a_400(market, url):
    assert render(market, url).status == 400


@pytest.mark.parametrize(
    ("faults", "url", "status", "text"),
    [
        (Faults(throttle=1), TICKERS, 429, b"Request Rate Threshold Exceeded"),
        (Faults(require_contact=True), TICKERS, 403, b"Undeclared Automated Tool"),
        (Faults(broken=("sec.gov",)), TICKERS, 503, b"Unavailable"),
        (Faults(refuse=1), f"{AV}SPLITS&symbol=ZSPL", 200, b'{"Information"'),
        (Faults(daily_quota=0), f"{AV}SPLITS&symbol=ZSPL&apikey=MINE", 200, b"API key as MINE"),
        (Faults(unpaid=("grades",)), f"{FMP}grades?symbol=ZSPL", 402, b"Premium"),
        (Faults(repeat_pages=True), f"{FMP}delisted-companies?page=3&limit=100", 200, b"ZBNK"),
    ],
)
def test_each_fault_can_be_switched_on(market, faults, url, status, text):
    reply = Providers(market, faults)(Request(url))
    assert reply.status == status and text in reply.body
    assert text not in Providers(market)(Request(url)).body


def test_throttling_is_seeded_and_says_when_to_retry(market):
    def replies(faults):
        providers = Providers(market, faults)
        return [providers(Request(TICKERS)) for _ in range(20)]

    assert replies(Faults(throttle=0.5)) == replies(Faults(throttle=0.5)) != replies(Faults(throttle=0.5, seed=1))
    first, *rest = replies(Faults(throttle_after=1, retry_after=7))
    assert first.status == 200
    assert {(reply.status, reply.headers["Retry-After"]) for reply in rest} == {(429, "7")}
