"""Evidence that dates the past, the standing of the day, and the record of each link."""

import json
from datetime import UTC, date, datetime

import pytest

from pitdb_tests import tiny
from pitdb_tests.forks import command
from pitdb_tests.identity.stories import Master, corrected, delisted, history, linked, listed, seen


def standing(master, symbol, held_on):
    rows = master["kind_history"].filter(security_id=master.holder(symbol, held_on)).sort("start_date")
    return rows["kind", "is_primary"].rows()


def test_a_dated_list_carries_a_symbol_back_to_its_listing():
    today = linked("ACME", 7, "Acme Inc", "2025-01-02")
    dated = seen("dated_listing", "ACME", "2025-02-07", listed_on="1999-03-01", exchange="NYSE")
    assert Master(today).holder("ACME", "2005-01-03") is None
    master = Master(today, dated)
    assert master.security("ACME", "2005-01-03")["cik"] == 7
    assert master.holder("ACME", "1999-02-01") is None


def test_a_dated_list_gives_a_renamed_stock_no_day_of_the_symbols_earlier_holder():
    master = Master(
        linked("OLD", 1, "Oldco Inc", "2019-01-02", "2021-01-04"),
        linked("NEW", 1, "Newco Inc", "2022-01-03"),
        listed("NEW", "Novel Things ETF", "2020-03-02", "2020-06-30"),
        seen("dated_listing", "NEW", "2025-02-07", listed_on="2012-05-18", exchange="NYSE"),
    )
    assert master.security("NEW", "2020-04-01")["kind"] == "fund"
    assert master.holder("OLD", "2020-04-01") == master.holder("NEW", "2023-01-03")
    assert master.holder("NEW", "2015-01-02") is None


def test_the_names_of_a_filers_documents_reach_back_but_displace_nobody():
    named = seen("document_name", "ACME", "2009-07-22", "2012-07-25", cik=7)
    today = linked("ACME", 7, "Acme Inc", "2025-01-02")
    assert Master(today, named).security("ACME", "2010-01-04")["cik"] == 7
    rival = linked("ACME", 8, "Other Corp", "2009-01-02", "2013-01-02")
    assert Master(today, named, rival).security("ACME", "2010-01-04")["cik"] == 8


def test_a_report_named_after_the_coming_symbol_does_not_start_it():
    master = Master(
        linked("OLD", 7, "Acme Inc", "2021-01-04", "2022-05-19"),
        listed("OLD", "Acme Inc", "2021-01-04", "2022-05-31"),
        seen("document_name", "NEW", "2022-04-28", "2023-02-01", cik=7),
        listed("NEW", "Acme Inc", "2022-06-15", "2023-06-15"),
        linked("NEW", 7, "Acme Inc", "2022-11-14"),
    )
    assert master.holder("NEW", "2022-05-31") is None
    assert master.holder("NEW", "2022-06-01") == master.holder("OLD", "2022-05-31") is not None


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Acme Power First Mortgage Bonds, 4.90% Series Due 2052", "note"),
        ("Acme Capital Corp. 7.125% No", "note"),
        ("ACME PWR & LT 5.65% PF", "preferred"),
        ("Acme Short Duration Bond", "fund"),
        ("C-Bond Systems Inc. Common Sto", "common"),
    ],
)
def test_a_rate_or_a_maturity_in_a_name_is_no_common_stock(name, kind):
    assert Master(listed("ACM", name, "2021-01-04", "2021-06-01")).security("ACM", "2021-03-01")["kind"] == kind


def test_the_other_class_takes_over_when_the_primary_dies():
    master = Master(
        linked("AA", 1, "Two Classes Inc", "2019-01-02", "2020-01-02"),
        linked("AB", 1, "Two Classes Inc", "2019-01-02", "2022-01-03", position=1),
        listed("AA", "Two Classes Inc Class A", "2019-01-02", "2020-06-15"),
        listed("AB", "Two Classes Inc Class B", "2019-01-02", "2022-01-03"),
        delisted("AA", "Two Classes Inc Class A", "2019-01-02", "2020-06-15"),
    )
    assert standing(master, "AB", "2021-01-04") == [("common", False), ("common", True)]
    primary = (master.securities_on(on).filter("is_primary")["security_id"] for on in ("2020-01-02", "2021-01-04"))
    assert [master.holder("AB", "2021-01-04") in ids for ids in primary] == [False, True]


def test_a_receipt_is_known_for_one():
    master = Master(listed("FAR", "Far Away plc - American Depositary Shares", "2020-01-02", "2020-06-15", "directory"))
    assert master["security"]["kind", "is_adr"].rows() == [("common", True)]


def test_a_user_can_say_that_a_price_file_is_a_funds():
    prices = history("SPY", "2019-01-02", "2020-06-15")
    assert standing(Master(prices), "SPY", "2020-01-02") == [("common", True)]
    assert standing(Master(prices, corrected("kind", symbol="SPY", kind="fund")), "SPY", "2020-01-02") == [
        ("fund", False)
    ]


def test_every_link_names_its_rule():
    master = Master(
        linked("OLD", 1, "Oldco Inc", "2020-01-02", "2021-01-04"),
        linked("NEW", 1, "Newco Inc", "2022-01-03"),
        history("NEW", "2015-01-02", "2022-06-01"),
    )
    links = master["identity_links"]
    assert links["rule"].count() == links["why"].count() == links.height
    assert {("sighting", "OLD"), ("sighting", "NEW"), ("history", "NEW")} <= set(links["link", "symbol"].rows())
    assert links.drop_nulls("other_symbol").height == 1


def test_bars_of_an_earlier_holder_go_to_it_and_explain_says_so(home):
    def captured(year):
        return datetime(year, 5, 1, 20, tzinfo=UTC)

    tiny.adopt(home, "then.json", tiny.ticker_file((1, "First Inc", "ES"), (2, "Second Inc", "NU")), captured(2013))
    tiny.adopt(home, "now.json", tiny.ticker_file((2, "Second Inc", "ES")), captured(2015))
    early = tiny.daily_csv(date(2013, 4, 1), date(2013, 5, 22), price=4)
    late = tiny.daily_csv(date(2015, 2, 19), date(2015, 4, 30), price=50)
    tiny.adopt(home, "daily.csv", late + early.partition("\n")[2], captured(2015), symbol="ES")
    db = tiny.released(home)
    closes = db.sql("select cik, max(close) < 10 from prices join security using (security_id) group by all order by 1")
    assert closes.rows() == [(1, True), (2, False)]
    said = command("explain", "ES", "--date", "2013-05-01", home=home.path).stdout
    assert "First Inc, CIK 1" in said
    assert "holder_before_the_pause" in said
    assert "begins with an earlier holder's prices" in said


def test_a_funds_holding_goes_by_its_isin_before_its_vendors_symbol(home):
    tiny.adopt(home, "tickers.json", tiny.ticker_file((1, "One Inc", "ONE"), (2, "Two Inc", "TWO")))
    fails = "SETTLEMENT DATE|CUSIP|SYMBOL|QUANTITY (FAILS)|DESCRIPTION|PRICE\n20220601|111111118|ONE|5|ONE INC|1\n"
    tiny.adopt(home, "fails.txt", fails)
    line = {"symbol": "FUND", "name": "ONE", "isin": "US1111111185", "sharesNumber": 1, "weightPercentage": 1}
    lines = [line | {"asset": asset, "updatedAt": "2022-06-02 12:00:00"} for asset in ("ONE.MX", "TWO")]
    tiny.adopt(home, "holdings.json", json.dumps(lines), datetime(2022, 6, 3, tzinfo=UTC))
    held = tiny.build_only(home, "fund_holdings").join(tiny.dev(home, "security"), on="security_id")
    assert held["cik"].to_list() == [1, 1]


def test_a_dead_holders_list_entry_does_not_join_the_next_that_a_vendor_gave_its_first_day():
    master = Master(
        seen("dated_delisting", "ACME", "2015-09-04", listed_on="1991-08-21", exchange="NYSE"),
        listed("ACME", "Acme Lithium", "2020-01-02", "2021-05-24"),
        delisted("ACME", "Acme Lithium", "1991-08-21", "2021-05-24"),
    )
    assert None is not master.holder("ACME", "2014-01-02") != master.holder("ACME", "2020-06-01")
