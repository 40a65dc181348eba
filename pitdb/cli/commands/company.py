from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from pitdb.cli.console import print_table
from pitdb.cli.options import HomeOption, ReleaseOption
from pitdb.clock.instants import as_instant
from pitdb.progress import counted
from pitdb.reader.company import HEADLINE_ITEMS, Company, amount, company_of
from pitdb.reader.stored import open_release

_MAX_ROWS = 10


def command(
    symbol: Annotated[str, typer.Argument(help="A symbol, or a CIK.")],
    as_of: Annotated[str | None, typer.Option(help="Show what was known at this date or time.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write a page with charts to this file instead.")] = None,
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Show one company: identity, latest statements, reconciliation and restatements.

    Example: pitdb company KHC --as-of 2019-07-01
    """
    stored = open_release(home, release)
    company = company_of(stored, as_instant(as_of or datetime.now(UTC)), symbol)
    if html:
        from pitdb.pages.company import company_page  # The charting library takes a second to load.

        html.write_text(company_page(company, stored.release), encoding="utf-8")
        print(f"Wrote {html}.")
        return
    for section in (_print_identity, _print_statements, _print_reconciliation, _print_restatements):
        section(company)


def _print_identity(company: Company) -> None:
    print(*company.of_security("name_history").sort("start_date")["name"].tail(1), f"CIK {company.cik}", sep=", ")
    spans = company.of_security("symbol_history").sort("start_date")
    for symbol, exchange, start, end in spans.select("symbol", "exchange", "start_date", "end_date").rows():
        where, until = f" on {exchange}" if exchange else "", f" to {end}" if end else ""
        print(f"Security {company.security_id}: {symbol}{where} from {start}{until}")
    for sic, ff12, ff49 in company.of("industry_history").select("sic", "ff12", "ff49").collect().rows():
        print(f"SIC {sic}; Fama-French {ff12} of 12, {ff49} of 49")
    counts = company.of("fundamentals").filter(item="shares_outstanding").sort("period_end").tail(1).collect()
    for shares, day, is_fallback in counts.select("value", "period_end", "is_fallback").rows():
        print(f"{shares:,.0f} shares on {day}{' (from the statements, not the cover page)' if is_fallback else ''}")


def _print_statements(company: Company) -> None:
    if (rows := company.statements()).is_empty():
        print("\nNo statements.")
        return
    currencies = " and ".join(rows["unit"].str.head(3).unique().sort())
    print(f"\nStatements, in millions of {currencies} except per share; * is derived")
    cells = [
        (item, column, amount(value, unit) + ("*" if is_derived else " "))
        for column, item, value, unit, is_derived in rows.rows()
    ]
    page = pl.DataFrame(cells, ["item", "column", "cell"], orient="row").pivot("column", index="item")
    _print_aligned(page.sort(pl.col("item").cast(pl.Enum(HEADLINE_ITEMS))).fill_null(""))


def _print_reconciliation(company: Company) -> None:
    checks = company.of("balance_checks").sort("available_at", descending=True).collect()
    if checks.is_empty():
        return
    tally = ", ".join(f"{count:,} {status}" for status, count in checks.group_by("status").len().sort("status").rows())
    status, reason, accession = checks.select("status", "reason", "accession").row(0)
    print(f"\nBalance sheets: {tally}.\nThe latest filing, {accession}: {status}{f' ({reason})' if reason else ''}.")
    if (flagged := checks.filter(status="flagged")).height:
        print_table(flagged.select("accession", "form", "period_end", "reason", "difference").head(_MAX_ROWS))


def _print_restatements(company: Company) -> None:
    if (rows := company.restatements()).is_empty():
        print("\nNo restatements.")
        return
    filings = counted(rows["accession"].n_unique(), "filing")
    print(f"\nRestatements: {counted(rows.height, 'figure')}, in {filings}. The latest:")
    latest = rows.head(_MAX_ROWS)
    amounts = (
        pl.Series(name, [amount(value, unit) for value, unit in latest.select(name, "unit").rows()])
        for name in ("old_value", "new_value")
    )
    print_table(latest.select("public", "item", "period", "period_end", *amounts, "accession"))


def _print_aligned(page: pl.DataFrame) -> None:
    """Figures to the right, which `print_table` does only for numbers."""
    for item, *cells in (page.columns, *page.rows()):
        print(f"{item:<20}", *(f"{cell:>14}" for cell in cells))
