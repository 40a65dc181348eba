from datetime import UTC, date, datetime

import pytest

from pitdb.contract.years import UNDATED
from pitdb.engine.catalog import built_in
from pitdb.engine.materialize import materialize
from pitdb.engine.reset import forget_build
from pitdb.engine.workspace import Workspace
from pitdb.errors import ReleaseRefused
from pitdb.identity.master import identities
from pitdb.release.promotion import dev_tables, promote, roll_back
from pitdb.store.releases import Releases, checksum_of
from pitdb.tables.fundamentals import fundamentals
from pitdb_tests.tiny import adopt, build, build_only, company_facts, daily_csv, dev, parse_all

LATER = datetime(2022, 7, 1, tzinfo=UTC)
OLD_FILING = ("0000000007-20-000001", "2020-03-02", "2019-12-31", 100)
NEW_FILING = ("0000000007-22-000001", "2022-03-01", "2021-12-31", 120)


def test_nothing_new_builds_nothing_and_new_days_build_only_their_year(home):
    adopt(home, "a.csv", daily_csv(), symbol="AAA")
    assert build(home)["prices"] == [2020, 2021]
    assert build(home) == {}
    adopt(home, "b.csv", daily_csv(date(2021, 2, 1), date(2021, 2, 5)), LATER, symbol="AAA")
    assert build(home)["prices"] == [2021]


def test_a_file_that_lands_during_a_run_is_left_whole_for_the_next(home):
    adopt(home, "a.json", company_facts(7, OLD_FILING))
    running = Workspace(home)
    adopt(home, "b.json", company_facts(7, OLD_FILING, NEW_FILING), LATER)
    running.parse("sec")
    assert (len(running.parsed.unparsed), len(Workspace(home).parsed.unparsed)) == (0, 1)
    build(home)
    assert dev(home, "xbrl_facts").height == 2


def test_a_refetch_rebuilds_only_the_year_of_the_new_filing_and_counts_the_rest_as_duplicates(home):
    adopt(home, "a.json", company_facts(7, OLD_FILING))
    build(home)
    adopt(home, "b.json", company_facts(7, OLD_FILING, NEW_FILING), LATER)
    assert build(home)["xbrl_facts"] == [2022]
    assert dev(home, "load_counts").filter(table_name="xbrl_facts").row(0) == ("xbrl_facts", 3, 2, 1, 0, 0)

    incremental = checksum_of(dev_tables(Workspace(home)))
    forget_build(home)
    build(home)
    assert checksum_of(dev_tables(Workspace(home))) == incremental


def test_bad_rows_are_logged_with_their_reasons_and_the_counts_add_up(home):
    bad = ["2021-01-02,1,1,1,1,1", "2021-02-01,1,1,1,n.a.,1", "2021-02-02,1,1,1,-3,1", "2031-01-02,1,1,1,1,1"]
    adopt(home, "a.csv", daily_csv() + "\n".join(bad), symbol="AAA")
    build(home)
    log = dev(home, "ingest_log").filter(table_name="prices")
    assert dict(log.select("row_key", "reason").rows()) == {
        "symbol=AAA date=2021-01-02": "the exchange was closed that day",
        "symbol=AAA date=2021-02-01": "close is not a number",
        "symbol=AAA date=2021-02-02": "the close is not positive",
        "symbol=AAA date=2031-01-02": "date is later than the capture",
    }
    assert dev(home, "load_counts").filter(table_name="prices").row(0) == ("prices", 45, 41, 0, 4, 0)


def test_a_stale_year_is_not_promoted(home):
    adopt(home, "a.csv", daily_csv(), symbol="AAA")
    build(home)
    first = promote(home)
    adopt(home, "b.csv", daily_csv(price=101), LATER, symbol="AAA")
    with pytest.raises(ReleaseRefused, match="not parsed"):
        promote(home)
    parse_all(home)
    with pytest.raises(ReleaseRefused, match="prices is stale in 2020, 2021"):
        promote(home)
    assert Releases(home.storage).get().id == first.id


def test_rollback_returns_to_the_previous_release(home):
    adopt(home, "a.csv", daily_csv(), symbol="AAA")
    build(home)
    first = promote(home)
    adopt(home, "b.csv", daily_csv(price=101), LATER, symbol="AAA")
    build(home)
    assert promote(home).id != first.id
    assert roll_back(home).id == first.id == Releases(home.storage).get().id


def test_a_new_filing_recomputes_only_its_company(home):
    for cik in (7, 8):
        adopt(home, "a.json", company_facts(cik, (f"{cik}-1", *OLD_FILING[1:]), (f"{cik}-2", *NEW_FILING[1:])))
    build(home)
    adopt(home, "b.json", company_facts(8, ("8-3", "2022-05-02", "2022-03-31", 125)), LATER)
    parse_all(home)
    workspace = Workspace(home)
    *_, outcome = (materialize(workspace, step) for step in built_in().needed_for([fundamentals]))
    assert ("fundamentals", UNDATED, 3) in outcome.checked_rows
    assert outcome.changed_years["fundamentals"] == {2022}
    assert dev(home, "fundamentals").height == 5


def test_a_restatement_does_not_rebuild_the_panel_of_a_year_that_could_not_know_it(home):
    adopt(home, "a.csv", daily_csv(), symbol="AAA")
    adopt(home, "a.json", company_facts(7, OLD_FILING))
    build(home)
    adopt(home, "b.json", company_facts(7, OLD_FILING, ("7-2", "2021-01-15", "2019-12-31", 90)), LATER)
    assert build(home)["stock_months"] == [2021]


def test_days_within_an_unfinished_month_do_not_rebuild_the_panel(home):
    adopt(home, "a.csv", daily_csv(last=date(2021, 2, 3)), symbol="AAA")
    build(home)
    adopt(home, "b.csv", daily_csv(last=date(2021, 2, 5)), LATER, symbol="AAA")
    rebuilt = build(home)
    assert rebuilt["daily_returns"] == [2021]
    assert not {"stock_months", "factor_panel", "earnings"} & rebuilt.keys()


def test_a_refetched_list_of_dividends_rebuilds_no_year_of_bars(home):
    adopt(home, "a.csv", daily_csv(), symbol="AAA")
    listed = '{"symbol": "AAA", "data": [{"ex_dividend_date": "2020-12-15", "amount": "0.5"}]}'
    adopt(home, "a.json", listed)
    build(home)
    adopt(home, "b.json", listed + " ", LATER)
    assert not {"price_steps", "prices"} & build(home).keys()


def test_a_month_long_after_a_year_does_not_rebuild_its_panel(home):
    adopt(home, "a.csv", daily_csv(last=date(2021, 4, 15)), symbol="AAA")
    build(home)
    adopt(home, "b.csv", daily_csv(last=date(2021, 5, 5)), LATER, symbol="AAA")
    assert build(home)["factor_panel"] == [2021]


def test_new_bars_redo_identity_only_for_their_family(home):
    for symbol in ("AAA", "BBB"):
        adopt(home, "a.csv", daily_csv(price=ord(symbol[0])), symbol=symbol)
    build(home)
    adopt(home, "b.csv", daily_csv(last=date(2021, 2, 5), price=ord("A")), LATER, symbol="AAA")
    parse_all(home)
    workspace = Workspace(home)
    *_, outcome = (materialize(workspace, step) for step in built_in().needed_for([identities]))
    assert ("security_by_family", UNDATED, 1) in outcome.checked_rows
    assert dev(home, "security_by_family").height == 2


def test_a_period_that_ends_on_the_first_of_january_has_its_figures(home):
    adopt(home, "a.json", company_facts(7, ("7-1", "2022-03-01", "2022-01-01", 120)))
    assert build_only(home, "fundamentals")["value"].to_list() == [120]


def test_a_damaged_input_is_named_and_made_again_before_anything_is_built_on_it(home, caplog):
    adopt(home, "a.csv", daily_csv(), symbol="AAA")
    parse_all(home)
    home.storage.put(key := home.storage.keys("parsed/bars")[0], b"half a fi")
    assert build_only(home, "prices").height == 41
    assert key in caplog.text
