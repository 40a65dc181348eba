"""The simulated market as it stood at the end of one day."""

from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.demo.truth import economy, options, ownership
from pitdb.demo.truth.filings import FILING_COLUMNS, PUBLIC_AT
from pitdb.demo.truth.history import History
from pitdb.demo.truth.roster import CASES, FIRST_CIK, Company, Security, roster
from pitdb.demo.truth.world import PLANTED, SMALL, Size, World
from pitdb.errors import UsageError

Table = Literal[
    "bars", "actions", "filings", "facts", "statements", "reports", "short_interest", "short_volume",
    "fails", "insider_trades", "holdings", "manager_filings", "macro", "factors",
]  # fmt: skip

# The column that holds the day on which a row comes out.
PUBLISHED: dict[Table, str] = {
    "bars": "date",
    "actions": "ex_date",
    "filings": "filing_date",
    "facts": "filing_date",
    "statements": "filing_date",
    "reports": "report_date",
    "short_interest": "published_on",
    "short_volume": "date",
    "fails": "date",
    "insider_trades": "filing_date",
    "holdings": "filing_date",
    "manager_filings": "filing_date",
    "macro": "published_on",
    "factors": "date",
}


class _Timeline:
    """All of time, shared by every day's view of one market. Few companies are in memory at once."""

    def __init__(self, size: Size, seed: int) -> None:
        self.world = World(size, seed)
        self.companies = roster(self.world)
        self.history = lru_cache(maxsize=64)(self._history)
        self.whole = lru_cache(maxsize=None)(self._whole)

    def _history(self, company: Company) -> History:
        return History(self.world, company, self.whole("manager_filings"))

    def _whole(self, name: Table) -> pl.DataFrame:
        if name == "manager_filings":
            return ownership.manager_filings(self.world).select(*FILING_COLUMNS, public_at=PUBLIC_AT)
        if name == "macro":
            return economy.macro(self.world)
        if name == "factors":
            return economy.factors(self.world)
        frames: list[pl.DataFrame] = [getattr(self.history(company), name) for company in self.companies]
        return pl.concat(frames, rechunk=True)


class Market:
    """What had happened by the end of `today`. An earlier day's market is a prefix of a later one's."""

    planted = PLANTED

    def __init__(self, timeline: _Timeline, today: date) -> None:
        self._timeline, self.today = timeline, today
        self.world, self.size = timeline.world, timeline.world.size
        first, last = timeline.companies[0].listed_on, self.size.horizon
        if not first <= today <= last:
            raise UsageError(f"This simulated market runs from {first} to {last}; {today} is outside it.")

    def as_of(self, day: date) -> "Market":
        return Market(self._timeline, day)

    def next_day(self) -> "Market":
        """The market one trading day later."""
        return self.as_of(self.world.day(self.world.index(self.today + timedelta(days=1))))

    @property
    def now(self) -> datetime:
        """Late in New York's evening, when all of the day's files are out."""
        return datetime.combine(self.today, time(23), ZoneInfo(NEW_YORK))

    @cached_property
    def trading_days(self) -> list[date]:
        days: list[date] = self.world.days[self.world.days <= np.datetime64(self.today)].tolist()
        return days

    @cached_property
    def companies(self) -> tuple[Company, ...]:
        """Those listed so far, dead or alive."""
        return tuple(company for company in self._timeline.companies if company.listed_on <= self.today)

    @cached_property
    def cases(self) -> dict[str, Company]:
        """The company that plays each hard case."""
        return dict(zip(CASES, self._timeline.companies, strict=False))

    def company(self, cik: int) -> Company | None:
        number, companies = cik - FIRST_CIK, self._timeline.companies
        known = 0 <= number < len(companies) and companies[number].listed_on <= self.today
        return companies[number] if known else None

    @cached_property
    def by_cusip(self) -> dict[str, Security]:
        return {security.cusip: security for company in self.companies for security in company.securities}

    @cached_property
    def by_vendor_symbol(self) -> dict[str, Security]:
        """Histories go by today's symbol, or the last. A recycled ticker hides its earlier holder."""
        oldest_first = sorted(self.by_cusip.values(), key=lambda security: security.company.listed_on)
        return {security.symbol_on(self.today): security for security in oldest_first}

    def listed(self, day: date | None = None) -> list[Security]:
        return [security for security in self.by_cusip.values() if security.company.is_listed(day or self.today)]

    def holder(self, symbol: str, day: date) -> Security | None:
        """The security that traded under `symbol` on `day`."""
        return next((security for security in self.listed(day) if security.symbol_on(day) == symbol), None)

    def table(self, name: Table, of: Company | Security | None = None) -> pl.DataFrame:
        """A table of the truth: one company's or security's rows, or all rows, which then stay in memory."""
        if of is None:
            rows = self._timeline.whole(name)
        else:
            rows = getattr(self._timeline.history(of.company if isinstance(of, Security) else of), name)
        if isinstance(of, Security) and of.share_class and "cusip" in rows.columns:
            rows = rows.filter(cusip=of.cusip)
        return rows.filter(pl.col(PUBLISHED[name]) <= self.today)

    def securities(self) -> pl.DataFrame:
        """`vendor_symbol` is null where no vendor serves the history any more."""
        return self._securities

    @cached_property
    def _securities(self) -> pl.DataFrame:
        served = {security: symbol for symbol, security in self.by_vendor_symbol.items()}
        rows = [
            {
                "cusip": cusip,
                "cik": (company := security.company).cik,
                "name": company.name_on(self.today),
                "symbol": security.symbol_on(self.today),
                "vendor_symbol": served.get(security),
                "exchange": company.exchange,
                "sic": company.industry.sic,
                "is_primary": security == company.securities[0],
                "first_trade_date": company.listed_on,
                "last_trade_date": None if company.is_listed(self.today) else company.last_trade,
                "case": company.case,
            }
            for cusip, security in self.by_cusip.items()
        ]
        return pl.DataFrame(rows, schema_overrides={"last_trade_date": pl.Date}, infer_schema_length=None)

    def symbols(self) -> pl.DataFrame:
        """Symbol spans. `end_date` is inclusive, and null while the span is open."""
        spans: list[tuple[str, str, date, date | None]] = []
        for cusip, security in self.by_cusip.items():
            company, start = security.company, security.company.listed_on
            if company.renamed_by(self.today):
                spans.append((cusip, security.symbol_on(start), start, company.case_day - timedelta(days=1)))
                start = company.case_day
            end = None if company.is_listed(self.today) else company.last_trade
            spans.append((cusip, security.symbol_on(start), start, end))
        schema = {"cusip": pl.String, "symbol": pl.String, "start_date": pl.Date, "end_date": pl.Date}
        return pl.DataFrame(spans, schema, orient="row")

    def delistings(self) -> pl.DataFrame:
        rows = [
            (cusip, company.cik, company.last_trade, company.removed_on, company.fate)
            for cusip, security in self.by_cusip.items()
            if not (company := security.company).is_listed(self.today)
        ]
        schema = {"cusip": pl.String, "cik": pl.Int64, "date": pl.Date, "removed_on": pl.Date, "reason": pl.String}
        return pl.DataFrame(rows, schema, orient="row")

    def basis(self, company: Company) -> float:
        """How many shares one original share has become. Tables with per-share figures have their own."""
        return float(self._timeline.history(company).path.basis(np.array([np.datetime64(self.today)]))[0])

    def shares(self, company: Company) -> int:
        """Roughly the shares outstanding today, of all classes. The filings have the exact counts."""
        return round(self._timeline.history(company).first_shares * self.basis(company))

    def next_report(self, company: Company) -> pl.DataFrame:
        """What is known of the coming report: one row, or none. The estimates are the last report's."""
        reports = self._timeline.history(company).reports
        return (
            reports.with_columns(pl.col("eps_estimate", "revenue_estimate", "basis").shift())
            .filter(pl.col("report_date") > self.today, pl.col("basis").is_not_null())
            .drop("accession", "announced_at", "eps_actual", "revenue", "surprise")
            .head(1)
        )

    def chain(self, security: Security, day: date) -> pl.DataFrame | None:
        """The option quotes at the close of `day`, if the stock traded then."""
        bar = self.table("bars", security).filter(date=day)
        if bar.is_empty() or day < options.OPTIONS_FROM:
            return None
        reactions = self._timeline.history(security.company).reports["reaction_date"].to_numpy()
        return options.chain(self.world, security.symbol_on(day, ""), day, bar["close"].item(), reactions)


def simulate(size: Size = SMALL, seed: int = 0) -> Market:
    """The market at the end of `size.last_day`. Equal arguments give equal markets."""
    return Market(_Timeline(size, seed), size.last_day)
