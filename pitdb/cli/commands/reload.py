from itertools import islice
from typing import Annotated

import typer

from pitdb.cli.building import build_and_report
from pitdb.cli.console import FAILURE, complain, showing_progress
from pitdb.cli.crawling import require_initialised
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption
from pitdb.clock.instants import as_day
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.report import not_landed
from pitdb.crawl.request import Request
from pitdb.errors import UsageError
from pitdb.progress import counted
from pitdb.sources.sec.statement_sets import quarters_before, statement_data_set
from pitdb.store.home import Home


def command(
    quarters: Annotated[int, typer.Option(min=1, help="How many of the last quarters.")] = 4,
    no_promote: NoPromoteOption = False,
    allow_shrink: AllowShrinkOption = False,
    home: HomeOption = None,
) -> None:
    """Fetch the SEC's Financial Statement Data Sets afresh: all of them, or nothing changes.

    Example: pitdb reload --quarters 8
    """
    database, endpoint = Home(home), statement_data_set
    require_initialised(database)
    with showing_progress(), Crawler(database, [endpoint.provider.name]) as crawler:
        [lane] = crawler.lanes
        if obstacle := lane.access.obstacle(endpoint):
            raise UsageError(f"{endpoint.name} is {': '.join(obstacle)}.")
        wanted = islice(quarters_before(as_day(crawler.clock())), quarters)
        is_whole = crawler.reload([Request.of(endpoint, params) for params in wanted])
        undone = [item for item in not_landed(lane, crawler.queue) if endpoint.name in item.endpoints]
    for item in undone:
        print(item)
    if not is_whole:
        complain("A data set could not be fetched, so none was loaded and the current release stands.")
        raise typer.Exit(FAILURE)
    print(f"Fetched {counted(lane.landed, 'data set')}; {lane.new_files:,} brought something new.")
    if lane.landed:
        build_and_report(database, promote=not no_promote, allow_shrink=allow_shrink)
