from pathlib import Path
from typing import Annotated

import typer

from pitdb.cli.options import HomeOption, ReleaseOption
from pitdb.crawl.report import left_undone
from pitdb.reader.stored import open_release
from pitdb.store.home import Home


def command(
    output: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Write one page on whether the database is fit for a study: coverage, rejections, large moves, factor returns.

    Example: pitdb report --output report.html
    """
    from pitdb.pages.report import report_page  # The charting library takes a second to load.

    output.write_text(report_page(open_release(home, release), left_undone(Home(home))), encoding="utf-8")
    print(f"Wrote {output}.")
