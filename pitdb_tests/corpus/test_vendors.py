import pytest


@pytest.mark.parametrize(
    ("moment", "expected"), [("2020-07-30 08:00", []), ("2020-07-30 09:00", [19408.759]), ("2020-10-01", [19520.114])]
)
def test_gdp_for_the_second_quarter_of_2020(full, moment, expected):
    query = "select value from economic_series where series_id = 'GDP' and date = '2020-04-01'"
    assert full.as_of(moment).sql(query)["value"].to_list() == expected


def test_a_short_download_of_a_spread_extends_the_long_one(full):
    dates = full.history("economic_series").filter(series_id="BAMLH0A0HYM2").collect()["date"]
    assert (dates.min().year, str(dates.max())) == (1996, "2026-08-06")


@pytest.mark.parametrize(("moment", "expected"), [("2025-01-01", -0.023), ("2026-06-01", -0.0189)])
def test_a_rewritten_factor_return_has_a_version_for_each_file(full, moment, expected):
    query = "select value from factor_returns where factor = 'hml' and date = '2008-10-31'"
    assert full.as_of(moment).sql(query)["value"].to_list() == [expected]


def test_exxons_statement_for_2023_is_rejected_as_a_placeholder(full):
    log = full.history("ingest_log").filter(table_name="vendor_statements").collect()
    [reason] = log.filter(log["row_key"].str.starts_with("symbol=XOM period_end=2023-12-31"))["reason"].unique()
    assert "placeholder" in reason
    years = full.history("vendor_statements").filter(cik=34088).collect()["period_end"].dt.year()
    assert set(years) == {2020, 2021, 2022, 2024}


@pytest.mark.parametrize(("moment", "expected"), [("2021-02-26", []), ("2025-01-01", [7.02]), ("2025-04-01", [0.18])])
def test_nvidias_rewritten_eps_is_public_only_when_fetched(full, moment, expected):
    query = (
        "select value from vendor_statements where cik = 1045810 and item = 'eps_basic' and period_end = '2021-01-31'"
    )
    assert full.as_of(moment).sql(query)["value"].to_list() == expected
