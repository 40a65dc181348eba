"""Results go to standard output; progress and complaints go to standard error."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import polars as pl
from rich.console import Console
from rich.progress import track

from pitdb.progress import progress

FAILURE = 1
WRONG_USAGE = 2
PARTLY_FAILED = 3

T = TypeVar("T")

# Without markup, so that brackets in a file's or a company's name stay text.
stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def complain(message: str) -> None:
    stderr.print(message, style="red")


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
        print("\n".join(line[1:].rstrip() for line in str(rows).splitlines()))


def with_bar(items: Sequence[T], doing: str) -> Iterable[T]:
    return track(items, doing, console=stderr, transient=True, disable=not stderr.is_terminal)


@contextmanager
def showing_progress() -> Iterator[None]:
    """One changing line on a terminal, and a line for each stage in a log."""
    with stderr.status("Starting") as status:

        class Show(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                (status.update if stderr.is_terminal else stderr.print)(record.getMessage())

        progress.setLevel(logging.INFO)
        progress.addHandler(handler := Show())
        try:
            yield
        finally:
            progress.removeHandler(handler)
