"""Updates equal a rebuild, whatever the order and grouping of the files, and whatever the size of a batch."""

import json
import random
import shutil
from datetime import UTC, date, datetime

import polars as pl
import pytest

from pitdb.engine.catalog import built_in
from pitdb.engine.workspace import Workspace
from pitdb.settings import Settings
from pitdb.store.home import Home
from pitdb_tests.tiny import adopt, build, company_facts, daily_csv, dev

FIRST_REPORT = ("0000000007-21-000001", "2021-02-01", "2020-12-31")
SECOND_REPORT = ("0000000007-22-000001", "2022-02-01", "2021-12-31", 130)
OTHER_REPORT = ("0000000008-22-000001", "2022-02-02", "2021-12-31", 50)


def tickers(**holders):
    rows = [[cik, f"{'Alpha' if cik == 7 else 'Omega'} Inc", symbol, "NYSE"] for symbol, cik in holders.items()]
    return json.dumps({"fields": ["cik", "name", "ticker", "exchange"], "data": rows})


def dividends(*amounts):
    rows = [{"ex_dividend_date": "2021-01-15", "amount": str(amount)} for amount in amounts]
    return json.dumps({"symbol": "AAA", "data": rows})


def bars(last, price=100.0, first=date(2020, 12, 28)):
    return daily_csv(first, last, price)


# AAA passes from company 7 to company 8 in 2022. Values are repeated, corrected and put back.
FILES = [
    ("2021-01-20", tickers(AAA=7), {}),
    ("2021-06-01", tickers(AAA=7), {}),
    ("2022-03-01", tickers(BBB=7, AAA=8), {}),
    ("2022-06-01", tickers(BBB=7, AAA=8), {}),
    *((f"2021-02-0{day}", bars(date(2021, 1, 24 + day)), {"symbol": "AAA"}) for day in (1, 2, 4, 5)),
    ("2021-02-03", bars(date(2021, 1, 27), price=100.5), {"symbol": "AAA"}),
    ("2022-04-01", bars(date(2021, 1, 29)), {"symbol": "BBB"}),
    *((f"2022-04-0{day}", bars(date(2022, 3, 31), 7.0, date(2022, 3, 1)), {"symbol": "AAA"}) for day in (1, 4, 5)),
    *((day, dividends(0.5), {}) for day in ("2021-02-01", "2021-02-08", "2021-05-03")),
    ("2021-02-15", dividends(0.5, 2), {}),
    *((day, company_facts(7, (*FIRST_REPORT, 100)), {}) for day in ("2021-03-01", "2021-04-01", "2021-06-01")),
    ("2021-05-01", company_facts(7, (*FIRST_REPORT, 110)), {}),
    ("2022-03-01", company_facts(7, (*FIRST_REPORT, 100), SECOND_REPORT), {}),
    ("2022-03-01", company_facts(8, OTHER_REPORT), {}),
]


def checksums(home):
    build_files = Workspace(home).dev
    return {name: [part.sha256 for part in build_files.parts(table)] for name, table in built_in().tables.items()}


@pytest.mark.parametrize("seed", range(4))
def test_any_order_and_grouping_of_imports_gives_the_checksums_of_a_rebuild(home, tmp_path, seed):
    shuffler = random.Random(seed)
    builds_after = {len(FILES) - 1, *shuffler.sample(range(len(FILES)), 4)}
    for place, (day, content, params) in enumerate(shuffler.sample(FILES, len(FILES))):
        adopt(home, "file", content, datetime.fromisoformat(f"{day} 23:00").replace(tzinfo=UTC), **params)
        if place in builds_after:
            build(home)

    rebuilt = Home(tmp_path / "rebuilt")
    shutil.copytree(home.path / "raw", rebuilt.path / "raw")
    rebuilt.save_settings(Settings(memory_gb=1e-6))  # A batch for each entity, and every piece on disk.
    build(rebuilt)
    assert checksums(home) == checksums(rebuilt)

    first_closes = dev(home, "prices").join(dev(home, "security"), on="security_id").group_by("cik").first()
    assert dict(first_closes.select("cik", "close").rows()) == {7: 100.0, 8: 7.0}
    assets = dev(home, "fundamentals").filter(item="assets", period_end=date(2020, 12, 31))
    assert assets.select("value", pl.col("available_at").dt.month()).rows() == [(100, 2), (110, 5), (100, 6)]
    assert dev(home, "corporate_actions")["value"].to_list() == [0.5]
