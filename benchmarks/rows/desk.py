"""The panel for each day, the wide form of prices, and a large table of the user's own."""

from collections.abc import Iterator
from datetime import date

import polars as pl
from polars.testing import assert_frame_equal

from benchmarks.bench import Bench
from benchmarks.measuring import at_most, pitdb, require, side_by_side, timed
from pitdb import connect
from pitdb.demo import FULL
from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.research.panel.factor_panel import factor_panel
from pitdb.research.panel.monthly_returns import monthly_returns
from pitdb.research.panel.stock_months import stock_months
from pitdb.store.home import Home

_YEAR = 2019
_FIRST, _LAST = date(_YEAR, 1, 1), date(_YEAR, 12, 31)
_MATRIX_STOCKS, _MATRIX_YEARS = 500, 10
_OWN_ROWS_AT_FULL_SIZE = 50_000_000


def panel(bench: Bench) -> Iterator[str]:
    home = bench.copy(bench.built_home(bench.companies), "updated")

    def by_day() -> pl.DataFrame:
        return connect(home).as_of().panel("day", start=_FIRST, end=_LAST)

    def by_month() -> None:
        workspace = Workspace(Home(home))
        for step in (stock_months, monthly_returns, factor_panel):
            require(materialize(workspace, step, [_YEAR], afresh=True).years == [_YEAR], f"{step.name} was not built.")

    daily, monthly = side_by_side(bench.runs, lambda: timed(by_day), lambda: timed(by_month))
    days, key = by_day(), ["security_id", "date"]
    months = connect(home).history("factor_panel").filter("is_trading", pl.col("date").dt.year() == _YEAR).collect()
    shared = [name for name in days.columns if name in months.columns]
    assert_frame_equal(
        days.join(months, on="date", how="semi").select(shared).sort(key), months.select(shared).sort(key)
    )
    yield f"{days.height:,} stock-days in {daily}, the build of {months.height:,} stock-months {monthly}"
    yield f"times the monthly build: {at_most(daily.seconds / monthly.seconds, 3)}"


def matrix(bench: Bench) -> Iterator[str]:
    database, first = connect(bench.built_home(bench.companies)), _FIRST.replace(year=_YEAR - _MATRIX_YEARS + 1)
    then = database.as_of(f"{_YEAR + 1}-01-01")
    lasting = then.universe().join(database.as_of(first).universe(), on="security_id", how="semi")
    ids, symbols = lasting.drop_nulls("symbol").head(_MATRIX_STOCKS).select("security_id", "symbol")

    def bare() -> pl.DataFrame:
        is_asked = pl.col("security_id").is_in(ids.implode()), pl.col("date").is_between(first, _LAST)
        bars = pl.scan_parquet(database.files("prices")).filter(is_asked).select("security_id", "date", "close")
        return bars.collect().pivot("security_id", index="date", values="close")

    def ours(adjust: str = "none") -> pl.DataFrame:
        return then.matrix("close", symbols.to_list(), adjust, start=first, end=_LAST)

    traded, adjusted, floor = side_by_side(
        bench.runs * 5, lambda: timed(ours), lambda: timed(lambda: ours("total")), lambda: timed(bare)
    )
    renamed = bare().rename(dict(zip(map(str, ids), symbols, strict=True))).sort("date")
    assert_frame_equal(ours(), renamed, check_column_order=False)
    yield f"{len(ids)} stocks and {renamed.height:,} days in {traded}, adjusted {adjusted}, a scan and pivot {floor}"
    yield f"times the scan and pivot: {at_most(traded.seconds / floor.seconds, 2)}"


def own_table(bench: Bench) -> Iterator[str]:
    """One CSV file with two figures for each of many stocks and days."""
    home, rows = bench.empty("own"), _OWN_ROWS_AT_FULL_SIZE * bench.companies // FULL.companies
    days = pl.date_range(date(2000, 1, 1), date(2024, 12, 31), eager=True).alias("date")
    letters = (pl.int_range(rows // len(days) + 1) // 26**place % 26 for place in range(3))
    alphabet = pl.lit(pl.Series([chr(ord("A") + at) for at in range(26)]))
    symbols = pl.select(symbol=pl.concat_str(alphabet.gather(letter) for letter in letters))
    listings = symbols.select(
        ticker="symbol", exchange=pl.lit("NYSE"), assetType=pl.lit("Stock"), priceCurrency=pl.lit("USD")
    ).with_columns(startDate=days[0], endDate=days[-1])
    folder = bench.empty("answers")
    listings.write_csv(folder / "supported_tickers.csv")
    table = days.to_frame().lazy().join(symbols.lazy(), how="cross").head(rows)
    noise = pl.struct("symbol", "date").hash(0)
    table.with_columns(score=noise % 10_000 / 100, count=noise % 97).sink_csv(folder / "scores.csv")
    pitdb("import", folder / "supported_tickers.csv", "--home", home)
    cost = pitdb("import", folder / "scores.csv", "--table", "scores", "--lag", "1d", "--home", home)
    require(
        connect(home).history("scores").select(pl.len()).collect().item() == rows, f"Rows were lost:\n{cost.output}"
    )
    yield f"{rows:,} rows in {cost}"
    yield f"GB of memory: {at_most(cost.gigabytes, Home(home).settings.memory_gb)}"
