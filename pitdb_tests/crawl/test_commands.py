"""`init`, `update`, `probe`, `plan` and `demo`, as a user runs them."""

import tomllib

import polars as pl
import pytest

from pitdb import connect
from pitdb.crawl.report import left_undone
from pitdb.demo import Faults
from pitdb.store.home import Home
from pitdb_tests.crawl.rig import CONTACT, FILINGS, KEYS, MARKET, SYMBOLS, entries, home_for
from pitdb_tests.support import pitdb

ASKING = {"sec": FILINGS, "alphavantage": ["daily"]}


def test_init_writes_the_settings_and_says_what_keys_unlock(tmp_path):
    assert "pitdb init" in pitdb("update", "AAPL", home=tmp_path, expect=2).stderr
    assert "e-mail" in pitdb("init", "--contact", "Ada", home=tmp_path, expect=2).stderr
    printed = pitdb("init", "brk-b", "--contact", CONTACT, home=tmp_path, env={"FMP_API_KEY": "hush-hush"}).stdout
    written = (tmp_path / "pitdb.toml").read_text()
    assert {"sec_contact": CONTACT, "watchlist": ["BRK.B"]}.items() <= tomllib.loads(written).items()
    assert "set ALPHAVANTAGE_API_KEY" in printed
    assert "set FMP_API_KEY" not in printed
    assert "hush-hush" not in printed + written
    assert "would add most is Alpaca's" in printed
    assert "not endorsed or certified by the Federal Reserve Bank" in printed
    assert "Prices: NONE" in pitdb("init", home=tmp_path).stdout


def test_one_broken_provider_does_not_stop_the_others_and_429_to_all_changes_nothing(tmp_path, server, providers):
    home = home_for(tmp_path, server, ASKING, watchlist=())
    providers.faults = Faults(broken=("alphavantage",))
    printed = pitdb("update", SYMBOLS[0].lower(), "NOSUCH", home=tmp_path, expect=3, env=KEYS)
    first = connect(tmp_path)
    assert first.history("fundamentals").collect()["cik"].unique().to_list() == [MARKET.listed()[0].company.cik]
    assert "alphavantage daily: 2 requests, failed" in printed.stdout
    assert [each.source for each in left_undone(home) if each.reason == "failed"] == ["alphavantage"]
    assert "No source knows NOSUCH" in printed.stderr
    assert Home(tmp_path).settings.watchlist == SYMBOLS[:1]

    providers.advance()
    providers.faults = Faults(throttle_after=len(server.requests) + 1, retry_after=0)
    assert "nothing was promoted" in pitdb("update", "--again", home=tmp_path, expect=1, env=KEYS).stderr
    assert connect(tmp_path).release == first.release


def test_probe_finds_a_silent_cap_and_plan_uses_its_sizes(tmp_path, server):
    home = home_for(tmp_path, server, {"fmp": ["prices_as_traded", "splits"]}, per_minute=6000, per_day=1000)
    printed = pitdb("probe", *SYMBOLS, home=tmp_path, env=KEYS).stdout
    prices = next(line.split() for line in printed.splitlines() if "prices_as_traded" in line)
    assert prices[-2:] == [str(MARKET.size.price_cap), str(MARKET.table("bars")["date"].min())]
    assert entries(home) == []

    server.requests.clear()
    home_for(tmp_path, server, {"fmp": ["prices_as_traded", "splits"]}, per_minute=6, per_day=len(SYMBOLS))
    printed = pitdb("plan", home=tmp_path, env=KEYS).stdout
    plan = pl.read_csv(tmp_path / "crawl" / "plan.csv")
    assert plan["endpoint", "requests", "done_on_day"].rows() == [
        ("prices_as_traded", len(SYMBOLS), 1),
        ("splits", len(SYMBOLS), 2),
    ]
    assert plan["seconds"][0] == pytest.approx(10 * len(SYMBOLS), rel=0.05)
    assert plan["megabytes"][0] > plan["disk_megabytes"][0]
    assert "the daily quota spreads it over 2 days" in printed
    assert server.requests == []


def test_simulated_and_real_data_never_share_a_home(tmp_path, server, demo_home):
    home_for(tmp_path, server, {})
    assert "is a real database" in pitdb("demo", home=tmp_path, expect=2).stderr
    assert "simulated market" in pitdb("update", home=demo_home, expect=2).stderr
    assert "another simulated market" in pitdb("demo", "--seed", 1, home=demo_home, expect=2).stderr
