"""Holds each wire format to a real reply: the same keys and columns, and values of the same kinds."""

import csv
import gzip
import io
import json
import re
import zipfile
from collections import defaultdict
from datetime import date
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from pitdb.demo import render
from pitdb_tests.support import CORPUS, needs_corpus

pytestmark = needs_corpus

SEC = "https://www.sec.gov"
# Real replies whose own URL, pointed at the simulated market, gives the same format.
SAME_URL = """
    alphavantage/DIVIDENDS/* alphavantage/SPLITS/* alphavantage/GLOBAL_QUOTE/* alphavantage/OVERVIEW/*
    alphavantage/EARNINGS/IBM_2026* alphavantage/EARNINGS_CALENDAR/*2026* alphavantage/EARNINGS_ESTIMATES/*
    alphavantage/EARNINGS_CALL_TRANSCRIPT/* alphavantage/INCOME_STATEMENT/* alphavantage/SHARES_OUTSTANDING/*
    alphavantage/LISTING_STATUS/*2026* alphavantage/HISTORICAL_OPTIONS/IBM_2026*
    alphavantage/REALTIME_OPTIONS/*
    alphavantage/TIME_SERIES_DAILY/*compact* alphavantage/TIME_SERIES_DAILY_ADJUSTED/IBM_*
    exchange/cboe_options/AAPL* exchange/symbol_directory/nasdaqlisted_2024*
    exchange/symbol_directory/other*2021*
    finnhub/calendar-earnings/spec* finnhub/calendar-economic/* finnhub/calendar-ipo/* finnhub/company-news/*
    finnhub/quote/AAPL* finnhub/stock-earnings/* finnhub/stock-insider-*/* finnhub/stock-price-target/*
    finnhub/stock-profile2/* finnhub/stock-recommendation/* finnhub/stock-split/* finnhub/stock-symbol/*
    finnhub/stock-upgrade-downgrade/* finnhub/stock-metric/*
    finra/short_interest/shrt20230315* finra/short_volume/CNMSshvol20210127*
    fmp/analyst-estimates/* fmp/[bci]*-statement/AAPL_annual.json fmp/[bci]*-as-reported/KO_annual.json
    fmp/delisted-companies/* fmp/dividends*/* fmp/earning-call-*/* fmp/earnings/MSFT* fmp/economic-calendar/*
    fmp/etf-holdings/* fmp/funds-disclosure/* fmp/grades*/* fmp/historical-*/* fmp/house-trades/*
    fmp/insider-trading-search/* fmp/news-stock/* fmp/price-target-*/* fmp/profile/* fmp/senate-trades/*
    fmp/shares-float/* fmp/sp500-constituent/* fmp/splits*/* fmp/symbol-change/* fmp/earnings-calendar/*
    fred/fredgraph/DGS10_2026* fred/observations/GDP_all_vintages.* fred/observations/GDP_initial*
    fred/series/GDP* fred/vintagedates/* fred/release_dates/*
    sec/companyfacts/2025-01/* sec/submissions/2026-08-19/CIK0000320193* sec/tickers/2025-0[47]*/company*
"""
# Objects whose keys are data, such as days or tags, by the end of their path.
MAPS = re.compile(r"^$|(Daily\)|/facts|/facts/\*|/units|\[\]/data|/metric|/annual|/quarterly)$")
BLANKS = (None, "", "None", "null")


def read(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def kind(value):
    """A value's type, and for text the pattern of a date, a time or a number."""
    if not isinstance(value, str):
        return "number" if type(value) in (int, float) else type(value).__name__
    if re.fullmatch(r"-?\d*\.?\d+", value):
        return "numeric text"
    is_time = re.fullmatch(r"\d{4}-\d\d-\d\d[-\d:.TZ ]*|\d\d-[A-Z]{3}-\d{4}", value)
    return re.sub(r"[A-Z]{3}", "MON", re.sub(r"\d", "9", value)) if is_time else "text"


def shape(content, path="", found=None):
    """The kinds of value at each path."""
    found = defaultdict(set) if found is None else found
    if isinstance(content, list):
        for item in content[:150]:
            shape(item, f"{path}[]", found)
    elif isinstance(content, dict):
        is_map = MAPS.search(path) and (path or "0" in content)
        for key, value in list(content.items())[:150]:
            shape(value, f"{path}/{'*' if is_map else key}", found)
    else:
        found[path].update([] if content in BLANKS else [kind(content)])
    return found


def table(body):
    lines = body.decode("latin-1").splitlines()[:200]
    separator = max("\t|,", key=lines[0].count)
    rows = list(csv.DictReader(lines, delimiter=separator))
    return rows, lines[0]


def assert_same_format(simulated, real):
    if real.lstrip()[:1] in b"[{":
        ours, theirs = shape(json.loads(simulated)), shape(json.loads(real))
    else:
        (our_rows, our_header), (their_rows, their_header) = table(simulated), table(real)
        assert our_header == their_header
        ours, theirs = shape(our_rows), shape(their_rows)
    assert set(ours) == set(theirs)
    for kinds in theirs.values():
        kinds.update(["numeric text"] if "text" in kinds else [])  # a CUSIP may be all digits
    differing = {path: (kinds, theirs[path]) for path, kinds in ours.items() if theirs[path] and kinds - theirs[path]}
    assert not differing


def simulated_url(path):
    folder, *rest = path.relative_to(CORPUS).parts
    with (CORPUS / folder / "MANIFEST.tsv").open() as manifest:
        url = next(row["url"] for row in csv.DictReader(manifest, delimiter="\t") if row["path"] == "/".join(rest))
    symbol = "ZETF" if re.search("etf/|funds/", url) else "ZNEW" if "submissions" in url else "ZSPL"
    parts = urlsplit(
        url.replace("cdn.cboe", "cdn-api.cboe").replace("AAPL.json", "ZSPL.json").replace("0000320193", "0009000002")
    )
    changes = {"symbol": symbol, "symbols": symbol, "from": "2021-01-01", "to": "2024-12-31", "year": "2023"}
    query = {name: changes.get(name, value) for name, value in parse_qsl(parts.query)}
    return parts._replace(query=urlencode(query)).geturl()


def members(body):
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        return {name: archive.open(name).read(100_000) for name in archive.namelist()}


@pytest.mark.parametrize("pattern", SAME_URL.split())
def test_a_reply_has_the_real_format(market, pattern):
    paths = sorted(CORPUS.glob(pattern))
    assert paths
    for path in paths:
        assert_same_format(render(market, simulated_url(path)).body, read(path))


@pytest.mark.parametrize("changed", [b'[{"a":"1"}]', b'[{"b":1}]', b'[{"a":1,"b":1}]', b"[]"])
def test_the_comparison_notices_a_difference(changed):
    with pytest.raises(AssertionError):
        assert_same_format(changed, b'[{"a":1}]')


def test_data_sets_have_the_real_columns(market):
    def simulated(path):
        return members(render(market, f"{SEC}/files/{path}").body)

    real = members(read(CORPUS / "sec/fsds/segments-layout/2009q3.zip"))
    statements = simulated("dera/data/financial-statement-data-sets/2023q1.zip")
    holdings = simulated("structureddata/data/form-13f-data-sets/01mar2024-31may2024_form13f.zip")
    for name in ("sub.txt", "num.txt", "pre.txt", "tag.txt"):
        assert_same_format(statements[name], real[name])
    for name in ("SUBMISSION.tsv", "COVERPAGE.tsv", "SUMMARYPAGE.tsv"):
        assert_same_format(holdings[name], read(CORPUS / f"sec/13f-dataset/01mar2025-31may2025/{name}.gz"))
    [fails] = simulated("data/fails-deliver-data/cnsfails202106a.zip").values()
    [real_fails] = members(read(CORPUS / "sec/ftd/cnsfails202106a.zip")).values()
    assert_same_format(fails[: fails.index(b"Trailer record count")], real_fails)


@pytest.mark.parametrize("name", ["xbrl/companyfacts.zip", "bulkdata/submissions.zip"])
def test_bulk_files_name_their_members_by_cik(market, name):
    names = members(render(market, f"{SEC}/Archives/edgar/daily-index/{name}").body)
    assert {re.fullmatch(r"CIK(\d{10})(-submissions-\d{3})?\.json", name)[1] for name in names} >= {
        f"{company.cik:010}" for company in market.companies
    }


@pytest.mark.parametrize(
    ("path", "real"),
    [
        ("daily-index/2024/QTR4/master.20241030.idx", "master.20181231.idx.gz"),
        ("full-index/2023/QTR1/master.idx", "2025QTR4-master.idx.gz"),
    ],
)
def test_indexes_have_the_real_layout(market, path, real):
    def layout(body):
        head, rows = body.decode("latin-1").split("-" * 80 + "\n")
        ends = {re.sub(r"\d+", "9", row.split("|", 3)[3]) for row in rows.splitlines()[:200]}
        return [line.partition(":")[0] for line in head.splitlines()], ends

    assert layout(render(market, f"{SEC}/Archives/edgar/{path}").body) == layout(read(CORPUS / "sec/index" / real))


def labels(body):
    """Tags and header labels, in the order of their first use."""
    found = re.findall(r"<(?:\w+:)?([\w-]+)[ >]|^\t*([A-Z][A-Z -]+):", body.decode("latin-1"), re.MULTILINE)
    return list(dict.fromkeys(tag or label for tag, label in found))


@pytest.mark.parametrize(
    ("form", "suffix", "real"),
    [
        ("4", ".txt", "ownership/0000320193-22-000061.txt"),
        ("25-NSE", ".txt", "form25/0000876661-18-001269.txt"),
        ("13F-HR", ".txt", "13f/0001790837-23-000002.txt"),
        ("8-A12B", "-index-headers.html", "sgml/0001493152-25-029712-index-headers.html"),
    ],
)
def test_a_filing_uses_real_labels_in_their_real_order(market, form, suffix, real):
    filings = market.table("manager_filings" if form == "13F-HR" else "filings").filter(form=form)
    cik, accession = filings["cik", "accession"].row(-1)
    url = f"{SEC}/Archives/edgar/data/{cik}/{accession.replace('-', '')}/{accession}{suffix}"
    ours = labels(render(market, url).body)
    assert len(ours) > 20
    assert ours == [label for label in labels(read(CORPUS / "sec" / real)) if label in ours]


def test_factor_files_have_the_real_blocks(market):
    def blocks(body):
        lines = [line for line in body.decode().split("\r\n") if re.match(r",|\s*\d+,", line)]
        return list(dict.fromkeys(re.sub(r" *-?\d+\.\d\d", "x", re.sub(r"\d", "9", line)) for line in lines))

    url = "https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp/F-F_Research_Data_5_Factors_2x3_CSV.zip"
    [ours] = members(render(market, url).body).values()
    assert blocks(ours) == blocks(read(CORPUS / "exchange/french/F-F_Research_Data_5_Factors_2x3_202603.csv"))


@pytest.mark.parametrize(("symbol", "day"), [("ZDUO-B", date(2021, 1, 11)), ("ZBNK", date(2024, 10, 27))])
def test_every_endpoint_answers_for_a_new_stock_and_a_dead_one(market, symbol, day):
    urls = {simulated_url(path) for pattern in SAME_URL.split() for path in CORPUS.glob(pattern)}
    statuses = {url: render(market.as_of(day), url.replace("ZSPL", symbol)).status for url in urls}
    assert {url: status for url, status in statuses.items() if status not in (200, 403, 404)} == {}
