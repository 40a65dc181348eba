import polars as pl
import pytest

from pitdb_tests.identity.stories import (
    Master,
    corrected,
    day,
    delisted,
    filed,
    filer,
    history,
    linked,
    listed,
    removed,
    returned,
    seen,
)

RENAMED = linked("OLD", 1, "Oldco Inc", "2020-01-02", "2021-01-04") + linked("NEW", 1, "Newco Inc", "2022-01-03")
FUND = listed("NEW", "Novel Things ETF", "2021-03-01", "2021-06-30")
ACME = linked("ACME", 7, "Acme Inc", "2020-01-02") + listed("ACME", "Acme Inc. Common", "2020-01-02", "2020-06-15")


def test_no_evidence_gives_empty_tables():
    assert all(rows.is_empty() for rows in Master().tables.values())


def test_a_rename_keeps_the_id_and_frees_the_old_symbol():
    master = Master(RENAMED)
    assert master.holder("OLD", "2021-06-01") == master.holder("NEW", "2023-01-01") == 1
    assert master.holder("OLD", "2022-01-03") is master.holder("NEW", "2021-12-31") is None


def test_a_history_goes_by_its_capture_day_and_a_row_by_its_own():
    master = Master(RENAMED, FUND, history("NEW", "2012-05-18", "2023-01-03"))
    assert master.owner("NEW") == master.holder("OLD", "2012-05-18") != master.holder("NEW", "2021-04-01")
    assert master.security("NEW", "2021-04-01")["kind"] == "fund"
    assert master.holder("NEW", "2021-10-01") is None
    assert master["symbol_history"].filter("is_inferred")["symbol"].to_list() == ["OLD"]


def test_a_symbol_does_not_reach_back_without_prices():
    assert Master(RENAMED).holder("OLD", "2019-12-31") is None


def test_the_same_name_under_a_recycled_symbol_is_another_company():
    old = linked("BED", 1, "Bed Inc", "2020-01-02", "2022-01-03") + linked("BEDDQ", 1, "Bed Inc", "2023-01-03")
    new = linked("OVER", 2, "Over Inc", "2020-01-02", "2023-01-03") + linked("BED", 2, "Bed, Inc.", "2023-09-01")
    master = Master(old, new)
    assert [master.security("BED", on)["cik"] for on in ("2021-01-01", "2024-01-01")] == [1, 2]


@pytest.mark.parametrize(("name", "ids"), [("Beam Holdings Corp", 1), ("Beam Therapeutics", 2)])
def test_only_the_same_business_keeps_its_id_under_a_new_cik(name, ids):
    old = linked("BEAM", 1, "Beam Inc", "2020-01-02", "2021-01-04")
    assert Master(old, linked("BEAM", 2, name, "2021-01-05", "2022-01-03"))["security"].height == ids


def test_a_listing_goes_to_the_holder_of_its_very_name_before_a_nearer_namesake():
    old, new = linked("BEAM", 1, "Beam Suntory", "2020-05-20"), linked("BEAM", 2, "Beam Tx", "2021-02-08", "2022-01-03")
    master = Master(old, new, seen("directory", "BEAM", "2020-07-29", name="Beam Tx - Common Stock", exchange="NASDAQ"))
    assert [master.security("BEAM", on)["cik"] for on in ("2020-05-20", "2020-07-29")] == [1, 2]


def test_a_new_cik_takes_over_on_the_day_it_says_so_and_is_hidden_until_then():
    old = linked("DIS", 1, "Disney Co", "2018-01-02") + filer(1, "Disney Co", "1995-01-03")
    new = linked("DIS", 2, "Disney Co", "2020-01-02") + filed(2, "8-K12B", "2019-03-20")
    master = Master(old, new, history("DIS", "1990-01-02", "2020-01-02"))
    assert master["issuer_history"]["cik", "start_date"].rows() == [(1, day("1995-01-03")), (2, day("2019-03-20"))]
    assert [master.securities_on(on)["cik"].item() for on in ("1990-01-02", "2019-03-20")] == [None, 2]


def test_a_later_name_is_hidden():
    assert [Master(RENAMED).securities_on(on)["name"].item() for on in ("2021-06-01", "2022-06-01")] == [
        None,
        "Newco Inc",
    ]


def test_a_vendors_change_dates_a_rename_without_any_cik():
    change = seen("symbol_change", "NEW", "2021-06-09", old_symbol="OLD", name="Newco")
    master = Master(change, listed("OLD", "Oldco", "2021-01-04", "2021-05-28"))
    assert master.holder("OLD", "2021-06-08") == master.holder("NEW", "2021-06-09") == 1


def test_a_preferred_that_lingers_over_the_counter_does_not_revive_the_common_stock():
    def failed(symbol, on):
        return seen("fails_to_deliver", symbol, on, cusip="000000110", name="ACME INC REDEEMAB")

    preferred = linked("ACMEP", 7, "Acme Inc", "2020-01-02", position=1) + failed("ACMEP", "2020-03-02")
    lingering = linked("ACMEF", 7, "Acme Inc", "2021-01-04") + failed("ACMEF", "2020-07-15")
    master = Master(ACME, preferred, lingering)
    assert master.holder("ACMEF", "2021-01-04") == master.holder("ACMEP", "2020-03-02")
    assert master.holder("ACMEF", "2021-01-04") != master.holder("ACME", "2020-03-02")


@pytest.mark.parametrize(("ending", "ids"), [("Core Bond", 1), ("High Yield", 2)])
def test_a_name_that_was_cut_short_links_no_funds_whose_whole_names_differ(ending, ids):
    def fund(symbol, its_ending, first, last):
        cut = "Acme Newfound Short Duration"
        whole = seen("vendor_listing", symbol, "2026-01-02", name=f"{cut} {its_ending} ETF", exchange="NYSE Arca")
        return listed(symbol, cut, first, last, exchange="NYSE Arca") + whole

    master = Master(
        fund("ONE", "Core Bond", "2024-01-02", "2024-05-31"), fund("TWO", ending, "2024-06-14", "2024-12-31")
    )
    assert len({master.holder("ONE", "2024-03-01"), master.holder("TWO", "2024-09-03")} - {None}) == ids


def test_an_issuer_has_one_primary_common_stock():
    symbols = ["JPM", "JPM.PRC", "JPM.WS", "JPMB", "JPMCW"]
    master = Master(*(linked(each, 1, "JPM & Co", "2020-01-02", position=at) for at, each in enumerate(symbols)))
    rows = [master.security(each, "2020-01-02") for each in symbols]
    assert [each["kind"] for each in rows] == ["common", "preferred", "warrant", "common", "warrant"]
    assert [each["is_primary"] for each in rows] == [True, False, False, False, False]


def test_a_class_listed_later_does_not_displace_the_primary():
    first = linked("AB.A", 1, "Ab", "2020-01-02", position=9) + history("AB.A", "2000-01-03", "2020-01-02")
    second = linked("AB.C", 1, "Ab", "2020-01-02") + history("AB.C", "2014-01-02", "2020-01-02")
    assert Master(first, second).security("AB.A", "2005-01-03")["is_primary"]


def test_evidence_without_dots_finds_its_class():
    master = Master(linked("BRK.B", 1, "Berk", "2020-01-02"), listed("BRKB", "BERK CL B", "2018-01-02", "2019-01-02"))
    assert master["symbol_history"]["symbol", "start_date"].rows() == [("BRK.B", day("2018-01-02"))]


def test_a_stale_list_and_a_typo_take_no_symbol():
    stale, typo = (
        seen("stale_ticker_file", "OLD", "2025-01-02", cik=1),
        seen("ownership_form", "NEW", "2023-01-03", cik=9),
    )
    master = Master(RENAMED, stale, typo)
    assert master.holder("OLD", "2025-06-02") is None
    assert master.security("NEW", "2025-06-02")["cik"] == 1


def test_equal_evidence_is_listed_and_not_guessed():
    one, other = linked("X", 1, "Alpha", "2020-01-02", "2021-01-04"), linked("X", 2, "Beta", "2020-06-01", "2022-01-03")
    master = Master(one, other)
    assert master["identity_conflicts"]["start_date", "end_date"].rows() == [(day("2020-06-01"), day("2021-01-04"))]
    assert master.holder("X", "2020-09-01") is None
    settled = master.then(corrected("link", symbol="X", cik=2, date="2020-06-01"))
    assert settled.security("X", "2020-09-01")["cik"] == 2
    assert settled["identity_conflicts"].is_empty()


def test_prices_alone_are_a_primary_common_stock_that_joins_its_issuer_later():
    alone = Master(history("NEW", "2010-01-04", "2022-06-01"))
    assert alone.securities_on("2010-01-04")["kind", "is_primary", "cik"].rows() == [("common", True, None)]
    assert alone.then(RENAMED).security("OLD", "2015-01-02")["security_id"] == 1


def test_a_history_fetched_before_the_holder_existed_is_not_its_own():
    later = linked("ABX", 1, "Abacus", "2025-01-02") + filer(1, "Abacus", "2020-06-01")
    master = Master(later, history("ABX", "2000-01-03", "2017-06-01"))
    assert master.owner("ABX") == master.holder("ABX", "2010-01-04") != master.holder("ABX", "2025-01-02")


def test_an_old_file_imported_today_goes_to_the_holder_of_its_days():
    fund = listed("OLD", "Olden Days ETF", "2025-01-02", "2025-06-02")
    master = Master(RENAMED, fund, history("OLD", "2012-05-18", "2020-11-25", fetched="2025-06-02"))
    assert master.owner("OLD") == master.holder("NEW", "2023-01-03")


def test_a_new_history_under_a_symbol_that_was_given_up_is_a_new_security():
    master = Master(RENAMED, history("OLD", "2025-01-02", "2025-06-02"))
    assert master.owner("OLD") == master.holder("OLD", "2025-01-02") != master.holder("NEW", "2025-01-02")


def test_a_delisting_is_hidden_until_it_happens_and_outranks_a_lagging_file():
    master = Master(
        ACME, linked("ACME", 7, "Acme Inc", "2020-08-03"), delisted("ACME", "Acme", "2001-01-02", "2020-06-18")
    )
    assert master.securities_on("2020-06-18")["last_trade_date"].item() is None
    assert master.securities_on("2020-06-19")["last_trade_date"].item() == day("2020-06-18")
    assert master.holder("ACME", "2020-08-03") is None


@pytest.mark.parametrize(
    ("facts", "last_trade"),
    [
        (history("ACME", "2001-01-02", "2020-06-15", fetched="2024-01-02"), None),
        (removed(7, "2020-06-22", "Common Stock"), "2020-06-19"),
        (removed(7, "2020-06-22", "4.5% Notes due 2020"), None),
        (removed(7, "2020-06-22", "Warrants to purchase Common Stock"), None),
        (removed(7, "2020-03-02", "Common Stock"), None),
        (
            removed(7, "2020-06-22", "Common Stock") + history("ACME", "2001-01-02", "2020-06-16", "2021-01-04"),
            "2020-06-16",
        ),
        (filed(7, "25-NSE", "2020-06-22"), None),
        (filed(7, "25-NSE", "2020-06-22") + filed(7, "15-12B", "2020-07-02"), "2020-06-19"),
        (listed("ACME", "Acme Inc", "2020-06-30", "2020-12-31", exchange="OTC"), "2020-06-15"),
    ],
)
def test_what_ends_a_listing(facts, last_trade):
    assert Master(ACME, facts)["security"]["last_trade_date"].item() == (last_trade and day(last_trade))


def test_absence_from_both_directories_ends_a_listing_but_gives_no_day():
    other = seen("directory", "N", "2021-06-01", exchange="NYSE")
    assert Master(ACME, other).security("ACME", "2020-01-02")["end_known_at"] is None
    gone = Master(ACME, other, seen("directory", "Q", "2021-06-01", exchange="NASDAQ")).security("ACME", "2020-01-02")
    assert (gone["last_trade_date"], gone["end_known_at"].date()) == (None, day("2021-06-02"))


def test_a_sources_own_id_follows_a_security_and_keeps_two_apart():
    spans = [
        ("A", 1, "1980-01-02", "1989-12-29"),
        ("B", 1, "1990-01-02", "1995-06-30"),
        ("A", 2, "1990-01-03", "1999-12-31"),
    ]
    evidence = (seen("own_id", symbol, first, own_id=f"crsp:{at}", last_date=last) for symbol, at, first, last in spans)
    master = Master(*evidence, returned("crsp:1", "1995-06-30", reason="dropped", ret=-0.4))
    ids = dict(master["own_ids"].rows())
    assert master.holder("A", "1985-01-02") == master.holder("B", "1991-01-02") == ids["crsp:1"] != ids["crsp:2"]
    assert master["endings"]["security_id", "ret"].rows() == [(ids["crsp:1"], -0.4)]


def test_a_merge_leaves_an_alias_and_can_be_undone():
    apart = Master(history("A", "2000-01-03", "2005-01-03"), history("B", "2005-01-04", "2010-01-04"))
    one = apart.then(corrected("merge", security_id=2, other_id=1))
    assert (one["security"].height, one.current(2), one.holder("B", "2010-01-04")) == (1, 1, 1)
    undone = one.then(corrected("merge", line=2, security_id=2, other_id=1, undo=True))
    assert undone["security"].equals(apart["security"])


def test_a_link_gives_a_symbol_to_an_id_for_its_days():
    master = Master(RENAMED).then(
        corrected("link", symbol="EARLY", security_id=1, date="2010-01-04", end_date="2015-01-02")
    )
    assert [master.holder("EARLY", on) for on in ("2010-01-01", "2012-01-03")] == [None, 1]


def test_a_new_day_leaves_old_spans_alone():
    before = Master(RENAMED, history("NEW", "2012-05-18", "2022-01-03"))
    after = before.then(linked("NEW", 1, "Newco Inc", "2022-01-04"), history("NEW", "2021-09-01", "2022-01-04"))
    assert after["symbol_history"].equals(before["symbol_history"])
    assert after["history_owners"].select(pl.exclude("last_date")).equals(before["history_owners"].drop("last_date"))
