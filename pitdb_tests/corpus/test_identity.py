from datetime import date

import pytest

from pitdb.engine.reset import forget_build
from pitdb.ingest.import_list import read_import_list
from pitdb.ingest.importing import Wanted, import_files
from pitdb.store.home import Home
from pitdb_tests import tiny


def security(db, symbol, on):
    return db.history("security").filter(security_id=db.resolve(symbol, on=on)).collect().row(0, named=True)


def test_a_slip_in_a_symbol_suggests_the_one_with_the_same_letters(full):
    with pytest.raises(LookupError, match=r"Did you mean .*'AAPL'"):
        full.resolve("APPL", on="2024-01-02")


def test_facebook_became_meta(starter):
    assert starter.resolve("FB", on="2021-06-01") == starter.resolve("META", on="2023-06-01")
    then = starter.as_of("2019-03-01").universe().filter(symbol="FB")
    assert then["cik", "name"].rows() == [(1326801, "Facebook Inc")]


def test_kinds_need_only_the_ticker_files(starter):
    found = [security(starter, symbol, "2023-06-01") for symbol in ("SPY", "JPM-PC", "JPM", "GOOG", "GOOGL")]
    assert [each["kind"] for each in found] == ["fund", "preferred", "common", "common", "common"]
    assert [each["is_primary"] for each in found] == [False, False, True, False, True]


@pytest.mark.parametrize(
    ("symbol", "days", "ciks"),
    [
        ("BBBY", ("2022-06-01", "2026-04-20"), [886158, 1130713]),
        ("GOLD", ("2024-01-02", "2026-04-20"), [756894, 1591588]),
        ("VTIQ", ("2020-05-20", "2022-01-03"), [1731289, 1823884]),
        ("BEAM", ("2010-01-04", "2022-01-03"), [789073, 1745999]),
        ("META", ("2021-12-31", "2022-12-30"), [None, 1326801]),
    ],
)
def test_a_recycled_symbol_has_two_holders(full, symbol, days, ciks):
    assert [security(full, symbol, day)["cik"] for day in days] == ciks


def test_the_meta_fund_is_never_meta_platforms(full):
    settled = full.history("short_interest").filter(settlement_date=date(2021, 12, 31)).collect()
    shares = [
        settled.filter(security_id=full.resolve("META", on=day))["shares_short"] for day in ("2023-06-01", "2021-12-31")
    ]
    assert [each.to_list() for each in shares] == [[26_430_406], [1_170_115]]


def test_a_business_keeps_its_id_under_a_new_cik(full):
    links = full.history("issuer_history").filter(security_id=full.resolve("MRVL", on="2020-06-01")).collect()
    assert links["cik"].to_list() == [1058057, 1835632]
    assert links["start_date"][1] == date(2021, 4, 20)


def test_twitter_leaves_the_universe(full):
    twitter = security(full, "TWTR", "2022-06-30")
    assert twitter["last_trade_date"].strftime("%Y-%m") == "2022-10"
    assert twitter["security_id"] in full.history("delistings").collect()["security_id"]
    assert twitter["security_id"] in full.as_of("2022-06-30").universe()["security_id"]
    assert twitter["security_id"] not in full.as_of("2023-01-31").universe()["security_id"]


def test_a_ticker_file_proves_no_listing_and_the_end_of_prices_no_delisting(full):
    symbols = full.as_of("2020-06-30").universe()["symbol"]
    assert ("LEHMQ" in symbols, "KO" in symbols) == (False, True)
    assert full.resolve("ABX", on="2017-12-29") != full.resolve("ABX", on="2026-04-20")


def listed(corpus, *words):
    wanted = read_import_list(corpus / "starter.tsv", Wanted(corpus))
    return [each for each in wanted if any(word in str(each.path) for word in words)]


@pytest.mark.parametrize("step", [1, -1])
def test_ids_survive_an_import_in_two_halves_and_a_rebuild(corpus, tmp_path, step):
    home = Home(tmp_path / "home")
    first, second = [listed(corpus, "FB_full", "tickers/2021"), listed(corpus, "META_full", "tickers/2022-11")][::step]
    import_files(home, first)
    released = tiny.build_only(home, "security")
    import_files(home, second)
    later = tiny.build_only(home, "security")

    aliases = dict(tiny.dev(home, "security_aliases").rows())
    issuers = dict(later["security_id", "cik"].rows())
    same = [issuers[aliases.get(each, each)] == cik for each, cik in released["security_id", "cik"].drop_nulls().rows()]
    assert sum(same) > 0.99 * len(same)  # The rest have a new CIK for the same business.
    assert later.filter(cik=1326801).height == 1
    forget_build(home)
    assert tiny.build_only(home, "security").equals(later)


def test_a_correction_adds_amazons_split(corpus, tmp_path):
    home = Home(tmp_path / "home")
    import_files(home, listed(corpus, "AMZN_full_2023"))
    tiny.adopt(home, "fixes.csv", "action,symbol,date,value,reason\nsplit,AMZN,2022-06-06,20,the 8-K of 2022-03-09\n")
    for _ in ("build", "rebuild"):
        returns = tiny.build_only(home, "daily_returns")
        assert returns.filter(date=date(2022, 6, 6))["ret"].item() == pytest.approx(0.0199, abs=5e-5)
        forget_build(home)
