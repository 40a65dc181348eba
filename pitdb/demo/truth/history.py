"""One company's tables over its whole life, each made when it is first asked for."""

from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from pitdb.demo.truth import accounts, filings, ownership, statements, trading
from pitdb.demo.truth.roster import Company, Security
from pitdb.demo.truth.schedule import schedule
from pitdb.demo.truth.world import World

_VENDORS_FROM = date(1996, 1, 1)


class History:
    def __init__(self, world: World, company: Company, manager_filings: pl.DataFrame) -> None:
        self._world, self._company, self._manager_filings = world, company, manager_filings
        self._plan = plan = schedule(world, company)
        filed, count = plan.statements, len(plan.quarters.ends)
        invented = np.isin(np.arange(count), filed.quarter[filed.misstated == 1])
        marks = [np.zeros(count), invented] if invented.any() else [invented]
        self._versions = [accounts.operations(world, company, plan.quarters, mark) for mark in marks]
        gp_at = np.array([accounts.gross_profitability(*version) for version in self._versions])
        self.path = trading.trading(world, company, plan, gp_at[filed.misstated, filed.quarter])
        listed = np.searchsorted(plan.quarters.ends, np.datetime64(company.listed_on)) - 1
        self.first_shares = float(1.1 * self._versions[0][0]["Assets"][listed] / self.path.value[0])

    @cached_property
    def _figures(self) -> statements.Figures:
        ends, path = self._plan.quarters.ends, self.path
        growth = np.cumsum(self._world.rng("shares", self._company.number).normal(0, 0.004, len(ends)))
        shares = self.first_shares * np.exp(growth)
        per_share = np.bincount(np.searchsorted(ends, path.days), path.dividend * np.cumprod(path.split), len(ends))
        versions = []
        for balances, income in self._versions:
            sheet, cash = accounts.close_books(balances, income, per_share[: len(ends)] * shares)
            versions.append((sheet, income, cash))
        return statements.Figures(versions, shares)

    @cached_property
    def _bars_of(self) -> dict[Security, pl.DataFrame]:
        securities = self._company.securities
        return {security: trading.bars(self._world, security, self.path, self.first_shares) for security in securities}

    @cached_property
    def _statement_filings(self) -> pl.DataFrame:
        return filings.statement_filings(self._world, self._company, self._plan)

    @cached_property
    def _earnings_filings(self) -> pl.DataFrame:
        return filings.earnings_filings(self._world, self._company, self._plan)

    @cached_property
    def _placeholder(self) -> pl.Expr:
        """Marks the one year end whose dates the vendors do not know."""
        company, quarters = self._company, self._plan.quarters
        if company.case != "placeholder_dates":
            return pl.lit(False)
        ends = quarters.ends[(quarters.fiscal_quarter == 4) & (quarters.ends >= np.datetime64(company.case_day))]
        return pl.col("period_end").is_in(ends[:1].tolist())

    @cached_property
    def bars(self) -> pl.DataFrame:
        return pl.concat(self._bars_of.values())

    @cached_property
    def actions(self) -> pl.DataFrame:
        return trading.actions(self.bars)

    @cached_property
    def filings(self) -> pl.DataFrame:
        earnings = self._earnings_filings.filter(pl.col("filing_date") >= filings.ITEM_NUMBERS_FROM)
        events = filings.event_filings(self._world, self._company)
        parts = (self._statement_filings, earnings, events, self.insider_trades)
        rows = pl.concat(part.select(filings.FILING_COLUMNS) for part in parts)
        rows = rows.filter(pl.col("filing_date") >= filings.EDGAR_FROM)
        return rows.with_columns(public_at=filings.PUBLIC_AT).sort("accepted_at", "accession")

    @cached_property
    def facts(self) -> pl.DataFrame:
        # The SEC leaves out a cover page that counts each class apart.
        cover = len(self._company.securities) == 1
        return statements.facts(self._figures, self._plan, self.path, self._statement_filings, cover)

    @cached_property
    def statements(self) -> pl.DataFrame:
        rows = statements.statements(self._figures, self._plan, self.path, self._statement_filings)
        rows = rows.with_columns(public_at=filings.PUBLIC_AT, placeholder=self._placeholder)
        return rows.filter(pl.col("filing_date") >= filings.EDGAR_FROM)

    @cached_property
    def reports(self) -> pl.DataFrame:
        company, figures, quarters, reports = self._company, self._figures, self._plan.quarters, self._plan.reports
        basis = self.path.basis(self._world.days[reports.day])
        tags = ("EarningsPerShareDiluted", "Revenues", "Assets", statements.DILUTED_SHARES)
        index = np.array([[figures.tags.index(tag)] for tag in tags])
        spans = np.array([[1], [1], [0], [1]])
        eps, revenue, assets, shares = figures.values(reports.misstated, index, reports.quarter, spans, basis)
        surprise = quarters.surprise[reports.quarter]
        windfall = assets * accounts.SURPRISE_ON_ASSETS * surprise
        rows = self._earnings_filings.select(
            "cik",
            "accession",
            period_end=pl.Series(quarters.ends[reports.quarter]),
            fiscal_year=pl.Series(quarters.fiscal_year[reports.quarter]),
            fiscal_quarter=pl.Series(quarters.fiscal_quarter[reports.quarter]),
            report_date="filing_date",
            announced_at="accepted_at",
            reaction_date=pl.Series(self._world.days[reports.day + company.after_close]),
            eps_actual=pl.Series(eps),
            eps_estimate=pl.Series((eps - windfall * (1 - accounts.TAX_RATE) / shares).round(2)),
            revenue=pl.Series(revenue.astype(np.int64)),
            revenue_estimate=pl.Series((revenue - windfall).astype(np.int64)),
            surprise=pl.Series(surprise),
            basis=pl.Series(basis),
        )
        timing = "after_close" if company.after_close else "before_open"
        rows = rows.with_columns(timing=pl.lit(timing), placeholder=self._placeholder)
        return rows.filter(pl.col("report_date") >= _VENDORS_FROM)

    @cached_property
    def short_interest(self) -> pl.DataFrame:
        return pl.concat(
            ownership.short_interest(self._world, security, bars, self.first_shares)
            for security, bars in self._bars_of.items()
        )

    @cached_property
    def short_volume(self) -> pl.DataFrame:
        return ownership.short_volume(self._world, self._company, self.bars)

    @cached_property
    def fails(self) -> pl.DataFrame:
        return ownership.fails(self.bars)

    @cached_property
    def insider_trades(self) -> pl.DataFrame:
        bars = self._bars_of[self._company.securities[0]]
        return ownership.insider_trades(self._world, self._company, bars, self.path)

    @cached_property
    def holdings(self) -> pl.DataFrame:
        return pl.concat(
            ownership.holdings(self._world, security, bars, self.first_shares, self._manager_filings)
            for security, bars in self._bars_of.items()
        )
