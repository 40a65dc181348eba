"""Results go to standard output; progress and complaints go to standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import polars as pl
from rich.console import Console
from rich.progress import track
from rich.text import Text

from pitdb.cli.plain_text import plain
from pitdb.progress import STAGE, progress

FAILURE = 1
WRONG_USAGE = 2
PARTLY_FAILED = 3
INTERRUPTED = 130

T = TypeVar("T")

# Without markup, so that brackets in a file's or a company's name stay text. It takes the stream before that
# is filtered, since its own colours are terminal codes.
stderr = Console(file=sys.stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def complain(message: str) -> None:
    stderr.print(plain(message), style="red")


def print_table(rows: pl.DataFrame, most_rows: int = -1) -> None:
    with pl.Config(
        tbl_formatting="NOTHING",
        tbl_hide_dataframe_shape=True,
        tbl_hide_column_data_types=True,
        tbl_cell_numeric_alignment="RIGHT",
        tbl_rows=most_rows,
        tbl_cols=-1,
        tbl_width_chars=-1,
        fmt_str_lengths=200,
        fmt_float="full",
    ):
        print("\n".join(line[1:].rstrip() for line in plain(str(rows)).splitlines()))


def with_bar(items: Sequence[T], doing: str) -> Iterable[T]:
    return track(items, doing, console=stderr, transient=True, disable=not stderr.is_terminal)


@contextmanager
def showing_progress() -> Iterator[None]:
    """One changing line on a terminal, and a line for each stage in a log. Warnings stay on both."""
    with stderr.status("Starting") as status:

        class Show(logging.Handler):
            last_stage: str | None = None

            def emit(self, record: logging.LogRecord) -> None:
                stage = getattr(record, STAGE, None)
                if stderr.is_terminal and record.levelno < logging.WARNING:
                    status.update(Text(plain(record.getMessage())))
                elif stage is None or stage != self.last_stage:
                    stderr.print(Text(plain(stage or record.getMessage())))
                self.last_stage = stage or self.last_stage

        progress.setLevel(logging.INFO)
        progress.addHandler(handler := Show())
        try:
            yield
        finally:
            progress.removeHandler(handler)
