"""How current and how complete a release is. Gaps are shown as counts, never rounded away."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.reader.stored import Stored

_PERIODIC_REPORT = r"^(10-K|10-Q|20-F|40-F)"
# About one US stock in fifteen leaves the exchanges each year.
_LEAST_YEARLY_DEATH_RATE = 0.005


@dataclass(frozen=True)
class Summary:
    stocks: int
    first_bar: date | None
    last_bar: date | None
    dead_stocks: int
    filers: int
    panel_rows: int
    valued_rows: int
    restated_rows: int
    rejected: int

    @property
    def cautions(self) -> Iterator[str]:
        if not self.stocks:
            yield "There are no prices, so the panel is empty. research.accounting_factors needs none."
        elif self.first_bar and self.last_bar:
            years = (self.last_bar - self.first_bar).days / 365
            if years >= 1 and self.dead_stocks < _LEAST_YEARLY_DEATH_RATE * years * self.stocks:
                yield "Few of the stocks have died, so these are mostly survivors, and a backtest on them is flattered."
        if self.valued_rows < self.panel_rows / 2:
            yield "Most panel rows have no market equity, and so no valuation ratios. See market_equity_status."
        if self.restated_rows:
            yield f"{self.restated_rows:,} panel rows use a vendor's restated statements, which are not point-in-time."


def summary(stored: Stored) -> Summary:
    lives = stored.history("prices").group_by("security_id").agg(first=pl.min("date"), last=pl.max("date"))
    stocks = lives.join(stored.history("security"), on="security_id").select(
        pl.len(), pl.min("first"), pl.max("last"), pl.count("end_known_at")
    )
    filers = stored.history("balance_checks").select(pl.n_unique("cik"))
    panel = stored.history("factor_panel").select(
        pl.len(),
        pl.count("market_equity"),
        restated=pl.sum_horizontal(pl.lit(0), pl.col("^statements_are_restated$").sum()),
    )
    figures = (figure for rows in (stocks, filers, panel) for figure in rows.collect(engine="streaming").row(0))
    return Summary(*figures, stored.release.tables["ingest_log"].rows)  # type: ignore[call-arg]


def freshness(stored: Stored) -> pl.DataFrame:
    """Each table that has rows, and the day on which its newest became public."""
    rows = []
    for name, table in stored.release.tables.items():
        if table.rows and table.schema != "meta":
            newest = stored.storage.scan([part.key for part in table.parts[-2:]])
            dated = "available_at" in newest.collect_schema()
            latest = newest.select(day_of(pl.max("available_at"))).collect().item() if dated else None
            rows.append((f"{table.schema}.{name}", table.rows, latest))
    return pl.DataFrame(sorted(rows), {"table": pl.String, "rows": pl.Int64, "newest": pl.Date}, orient="row")


def coverage(stored: Stored) -> pl.DataFrame:
    """By year: stocks with prices, companies that filed statements, and the dead among those that have no prices."""
    priced = stored.history("prices").select("security_id", year=pl.col("date").dt.year()).unique().collect().lazy()
    links = stored.history("issuer_history").select("security_id", "cik").unique()
    deaths = links.join(stored.history("security").select("security_id", "last_trade_date"), on="security_id")
    alive = deaths.filter(pl.col("last_trade_date").is_null()).select("cik", is_alive=True).unique()
    with_prices = priced.join(links, on="security_id").select("cik", "year", has_prices=True).unique()
    filers = (
        stored.history("filings")
        .filter(pl.col("form").str.contains(_PERIODIC_REPORT))
        .select("cik", year=pl.col("filing_date").dt.year())
        .unique()
        .join(alive, on="cik", how="left")
        .join(with_prices, on=["cik", "year"], how="left")
    )
    unpriced = pl.col("has_prices").is_null()
    by_year = filers.group_by("year").agg(
        pl.len().alias("companies that filed"),
        unpriced.sum().alias("without prices"),
        (unpriced & pl.col("is_alive").is_null()).sum().alias("of which dead or unlisted"),
    )
    stocks = priced.group_by("year").agg(pl.len().alias("stocks with prices"))
    return stocks.join(by_year, on="year", how="full", coalesce=True).fill_null(0).sort("year").collect()


def reconciliation(stored: Stored) -> dict[str, int]:
    checks = stored.history("balance_checks").sort("available_at").unique(["cik", "accession"], keep="last")
    return dict(checks.group_by("status").len().sort("status").collect().rows())


def rejections(stored: Stored) -> pl.DataFrame:
    return (
        stored.history("ingest_log")
        .group_by(pl.col("table_name").fill_null("(a whole file)").alias("table"), "reason")
        .len("rows")
        .sort("rows", "table", "reason", descending=[True, False, False])
        .collect()
    )
