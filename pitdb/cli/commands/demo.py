import shlex
from pathlib import Path
from typing import Annotated

import typer

from pitdb.cli.building import build_and_report
from pitdb.cli.console import PARTLY_FAILED, complain
from pitdb.cli.crawling import crawl_with_progress
from pitdb.demo import SMALL, USUAL_FAULTS, LoopbackServer, Market, Providers, Size, simulate
from pitdb.demo.home import DEFAULT_HOME, KEYS, claim_for_demo, served_by
from pitdb.engine.workspace import Workspace
from pitdb.store.home import Home

_HOME = Path(DEFAULT_HOME)


def command(
    companies: Annotated[int, typer.Option(help="How many companies to simulate.")] = SMALL.companies,
    first_year: Annotated[int, typer.Option(help="The year in which their history begins.")] = SMALL.first_year,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same market.")] = 0,
    home: Annotated[Path, typer.Option(help="A folder for the demo alone. $PITDB_HOME is not used.")] = _HOME,
) -> None:
    """Crawl a simulated market, with no key and no network, and build a database from it.

    Example: pitdb demo
    """
    market, database = simulate(Size(companies, first_year), seed), Home(home)
    label = f"{companies:,} companies from {first_year}, seed {seed}"
    claim_for_demo(database, market, label)
    print(f"A SIMULATED market of {label}, up to {market.today}. No company or figure in it is real.", flush=True)
    with served_by(database, LoopbackServer(Providers(market, USUAL_FAULTS))):
        report = crawl_with_progress(database, keys=KEYS, clock=lambda: market.now)
    build_and_report(database)
    unreadable = [f"{file.source} {file.name}: {file.cause}" for file in Workspace(database).parsed.failures]
    for fault in (faults := [*map(str, report.failures), *unreadable]):
        complain(f"Not loaded: {fault}")
    print(_things_to_try(database, market))
    if faults:
        raise typer.Exit(PARTLY_FAILED)


def _things_to_try(home: Home, market: Market) -> str:
    company = market.cases.get("restatement", market.companies[0])
    figures = f"select period_end, value, available_at from fundamentals where cik = {company.cik}"
    figures += " and item = 'net_income' and period = 'FY' order by all"
    return f"""
Try these on the simulated data:
  export PITDB_HOME={shlex.quote(str(home.path))}
  pitdb status
  pitdb company {company.securities[0].symbol_on(market.today)}
  pitdb sql --all-versions "{figures}"
  pitdb sql --as-of {market.today.year}-01-02 "select max(date) from prices"
  pitdb ui

For real data, unset PITDB_HOME and run `pitdb init`."""
