"""The parts of one company's page, as they stood at an instant."""

import re
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.errors import UsageError
from pitdb.reader.fundamentals import issuers_of
from pitdb.reader.snapshot import Snapshot
from pitdb.reader.stored import Stored

HEADLINE_ITEMS = (
    *("revenue", "gross_profit", "operating_income", "net_income", "eps_diluted", "operating_cash_flow", "capex"),
    *("cash", "assets", "long_term_debt", "liabilities", "equity"),
)
_QUARTERS, _YEARS = 4, 2
_MILLION = 1e6


@dataclass(frozen=True)
class Company:
    snapshot: Snapshot
    security_id: int | None
    cik: int

    def of(self, table: str) -> pl.LazyFrame:
        return self.snapshot.table(table).filter(cik=self.cik)

    def of_security(self, table: str) -> pl.DataFrame:
        return self.snapshot.table(table).filter(pl.col("security_id") == pl.lit(self.security_id, pl.Int64)).collect()

    def statements(self) -> pl.DataFrame:
        """The headline items of the last quarters and years. `column` names each period, newest first."""
        rows = self.of("fundamentals").filter(pl.col("item").is_in(HEADLINE_ITEMS)).collect()
        periods = rows.filter(pl.col("item").is_in(["revenue", "net_income"])).select("period", "period_end").unique()
        newest = periods.sort("period_end", descending=True)
        shown = pl.concat([newest.filter(period="Q").head(_QUARTERS), newest.filter(period="FY").head(_YEARS)])
        return (
            shown.with_columns(column=pl.format("{} {}", "period", "period_end"))
            .join(rows, on="period_end", suffix="_own", maintain_order="left")
            .filter((pl.col("period_own") == pl.col("period")) | (pl.col("period_own") == "instant"))
            .select("column", "item", "value", "unit", "is_derived")
        )

    def years_as_filed_and_restated(self) -> pl.DataFrame:
        """The headline items of each fiscal year: `value` as it stands, and `first_value`."""
        key = ("item", "period", "period_end", "unit")
        rows = self.of("fundamentals").filter(
            pl.col("item").is_in(HEADLINE_ITEMS), pl.col("period").is_in(["FY", "instant"])
        )
        firsts = self.of("original_filings").select(*key, first_value="value")
        years = rows.join(rows.filter(period="FY"), on="period_end", how="semi").join(firsts, on=key, how="left")
        return years.select(*key, "value", "first_value").sort("period_end", "item").collect()

    def bars(self) -> pl.DataFrame:
        """Each day's close as `traded` and as `adjusted` for splits. Empty if neither is ever known."""
        stocks = [self.security_id] if self.security_id else []
        traded, adjusted = (self.snapshot.prices(stocks, adjust)["date", "close"] for adjust in ("none", "split"))
        bars = traded.rename({"close": "traded"}).with_columns(adjusted=adjusted["close"])
        return bars if bars["traded"].count() or bars["adjusted"].count() else bars.clear()

    def restatements(self) -> pl.DataFrame:
        """Newest first, and within a filing the headline items first."""
        order = "available_at", pl.col("item").is_in(HEADLINE_ITEMS), "period_end"
        rows = self.of("restatements").sort(order, descending=True, maintain_order=True)
        return rows.with_columns(public=day_of(pl.col("available_at"))).collect()


def company_of(stored: Stored, instant: datetime, symbol_or_cik: str) -> Company:
    """The company with that ticker, or that CIK, so that one can be seen whose ticker is not known."""
    snapshot = Snapshot(stored, instant)
    if not re.fullmatch("[0-9]{1,10}", symbol_or_cik):
        return Company(snapshot, *issuers_of(stored, instant, symbol_or_cik).select("security_id", "cik").row(-1))
    cik = int(symbol_or_cik)
    filed = pl.concat(stored.history(name).select("cik").filter(cik=cik) for name in ("balance_checks", "filings"))
    if filed.head(1).collect().is_empty():
        raise UsageError(f"No filing is known for CIK {cik}.")
    securities = snapshot.table("security").filter(cik=cik).sort(~pl.col("is_primary"), "security_id").collect()
    return Company(snapshot, next(iter(securities["security_id"]), None), cik)


def amount(value: float, unit: str) -> str:
    """In millions, unless it is for each share."""
    if unit.endswith("/shares"):
        return f"{value:,.2f}"
    return f"{value / _MILLION:,.0f}" if abs(value) >= 100 * _MILLION else f"{value / _MILLION:,.2f}"
