from typing import Annotated

import polars as pl
import typer

from pitdb.cli.console import FAILURE, PARTLY_FAILED, print_table, showing_progress
from pitdb.cli.crawling import print_undone, require_initialised
from pitdb.cli.options import HomeOption, ProvidersOption
from pitdb.cli.watchlists import symbols_in
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.probing import SAMPLED_SYMBOLS, Probe, probe, save_probes
from pitdb.crawl.report import Undone, not_asked, not_planned
from pitdb.crawl.request import State
from pitdb.crawl.scoping import watchlist_of
from pitdb.store.home import Home

_LONG_HISTORIES = ("IBM", "KO", "AAPL", "MSFT", "JPM")


def command(
    symbols: Annotated[list[str] | None, typer.Argument(help="Default: five, from the watchlist first.")] = None,
    providers: ProvidersOption = None,
    home: HomeOption = None,
) -> None:
    """Measure each endpoint: its size, compression, silent cap and reach. This counts against daily quotas.

    Example: pitdb probe --provider fmp
    """
    database = Home(home)
    require_initialised(database)
    chosen = symbols_in(symbols or (*watchlist_of(database.settings), *_LONG_HISTORIES))[:SAMPLED_SYMBOLS]
    with showing_progress(), Crawler(database, providers or ()) as crawler:
        crawler.fetch_ticker_file()
        results = list(probe(crawler, chosen))
        undone = [item for lane in crawler.lanes for item in (*not_asked(lane.access), *not_planned(lane))]
    probes = [result for result in results if isinstance(result, Probe)]
    undone += (result for result in results if isinstance(result, Undone))
    save_probes(database, probes)
    if probes:
        print_table(pl.DataFrame(map(_row, probes), infer_schema_length=None))
    print_undone(undone)
    if not probes or any(item.reason == State.FAILED for item in undone):
        raise typer.Exit(PARTLY_FAILED if probes else FAILURE)


def _row(measured: Probe) -> dict[str, object]:
    return {
        "source": measured.source,
        "endpoint": measured.endpoint,
        "replies": measured.replies,
        "kilobytes": round(measured.bytes / 1e3, 1),
        "wire_ratio": round(measured.bytes / measured.bytes_sent, 1),
        "disk_ratio": round(measured.bytes / measured.bytes_stored, 1),
        "most_rows": measured.most_rows,
        "cap": measured.cap,
        "reaches_back_to": measured.reaches_back_to,
    }
