from datetime import date

import polars as pl
import pytest

BERKSHIRES_APPLE = """select shares, value, security_id from institutional_holdings
    where manager_cik = 1067983 and cusip = '037833100' and period_end = '2022-09-30'"""


def of_security(db, table, symbol, on, moment):
    return db.as_of(moment).table(table).filter(security_id=db.resolve(symbol, on=on)).collect()


def test_berkshires_apple_shares(full):
    assert full.as_of("2022-11-14 12:00").sql(BERKSHIRES_APPLE).is_empty()
    apple = full.resolve("AAPL", on="2022-09-30")
    assert full.as_of("2022-11-15").sql(BERKSHIRES_APPLE).rows() == [(894_802_319, 123_661_679_000, apple)]


def test_only_the_manager_who_kept_to_thousands_is_flagged_for_it(full):
    flagged = full.history("institutional_holdings").lazy().filter(value_status="wrong_unit").collect()
    assert flagged["accession"].unique().to_list() == ["0001790837-23-000002"]


def test_nine_owners_do_not_multiply_a_trade(full):
    trades = full.history("insider_trades").lazy().filter(accession="0000769993-19-000383").collect()
    assert trades["owner_count"].to_list() == [9, 9, 9]


def test_an_earnings_release_is_plain_text(full):
    documents = full.as_of("2023-03-15 16:07").table("filing_documents")
    release = documents.filter("reports_results", cik=796343, document_type="EX-99.1").collect()["text"].item()
    assert "$4.66 billion" in release
    assert "<" not in release


def test_metas_short_interest_is_never_the_funds(full):
    meta = of_security(full, "short_interest", "META", "2022-06-15", "2023-01-01")
    assert meta.filter(settlement_date=date(2021, 12, 31))["shares_short"].to_list() == [26_430_406]


@pytest.mark.parametrize(("moment", "shares"), [("2021-01-27 12:00", 71_196_206), ("2021-01-28", 61_782_730)])
def test_gamestops_latest_short_interest(full, moment, shares):
    known = of_security(full, "short_interest", "GME", "2021-01-27", moment)
    assert known.sort("settlement_date")["shares_short"][-1] == shares


@pytest.mark.parametrize(("moment", "volumes"), [("2021-01-27 23:00", []), ("2021-01-28 09:30", [16_292_827])])
def test_gamestops_short_volume_is_unknown_that_evening(full, moment, volumes):
    known = of_security(full, "short_volume", "GME", "2021-01-27", moment)
    assert known.filter(pl.col("date") == date(2021, 1, 27))["short_volume"].to_list() == volumes
