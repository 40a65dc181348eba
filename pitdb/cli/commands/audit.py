from pathlib import Path
from typing import Annotated

import typer

from pitdb import limits
from pitdb.cli.console import FAILURE, stderr
from pitdb.cli.options import FormatOption, HomeOption, OutputOption, ReleaseOption
from pitdb.cli.output import write_result
from pitdb.cli.plain_text import plain
from pitdb.errors import UnreadableFile, UsageError
from pitdb.progress import counted
from pitdb.reader.audit.findings import audit
from pitdb.reader.joining.times import Bell
from pitdb.reader.stored import open_release


def command(
    file: Annotated[
        Path, typer.Argument(help="symbol, date, and statement items such as revenue.", exists=True, dir_okay=False)
    ],
    time: Annotated[Bell, typer.Option(help="When on each date the table's values are acted on.")] = "close",
    release: ReleaseOption = None,
    format_: FormatOption = None,
    output: OutputOption = None,
    home: HomeOption = None,
) -> None:
    """Find look-ahead in someone else's table. Exits 1 on a finding.

    Example: pitdb audit vendor_panel.csv --output findings.csv
    """
    if file.stat().st_size > limits.MAX_BYTES_IN_MEMORY:
        raise UsageError(f"{file} is larger than the limit of {limits.MAX_BYTES_IN_MEMORY:,} bytes. Split it.")
    try:
        result = audit(open_release(home, release), file.read_bytes(), time)
    except UnreadableFile as error:
        raise UsageError(f"{file}: {error}") from None
    if result.findings.height or format_ or output:
        write_result(result.findings, format_, output)
    counts = result.findings["finding"].value_counts().sort("finding")
    tally = [f"{count:,} {finding}" for finding, count in counts.rows()]
    stderr.print(f"Checked {counted(result.values - result.unmatched, 'value')}: {', '.join(tally) or 'no findings'}.")
    if result.unmatched:
        stderr.print(f"Not checked: {counted(result.unmatched, 'value')} that no filing in this database gives.")
    if result.ignored:
        stderr.print(f"Not checked, as they are no statement items: {plain(', '.join(result.ignored))}.")
    if result.findings.height:
        raise typer.Exit(FAILURE)
