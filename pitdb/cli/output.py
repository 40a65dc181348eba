"""Writes a query's result for a person, a spreadsheet or a program."""

import sys
from contextlib import nullcontext, redirect_stdout
from enum import StrEnum
from pathlib import Path

import polars as pl
import polars.selectors as cs

from pitdb.cli.console import print_table, stderr

_MAX_TERMINAL_ROWS = 200


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"


def write_result(rows: pl.DataFrame, format_: Format | None, output: Path | None) -> None:
    by_name = next((kind for kind in Format if output and output.suffix.lower() == f".{kind}"), Format.TABLE)
    format_ = format_ or by_name
    if format_ is Format.PARQUET:
        rows.write_parquet(output or sys.stdout.buffer)
        return
    opened = output.open("w", encoding="utf-8", newline="") if output else nullcontext(sys.stdout)
    with opened as file, redirect_stdout(file):
        if format_ is Format.CSV:
            _write_data(_safe_for_spreadsheets(rows).write_csv())
        elif format_ is Format.JSON:
            _write_data(rows.with_columns(cs.decimal().cast(pl.Float64)).write_json() + "\n")
        elif file.isatty() and rows.height > _MAX_TERMINAL_ROWS:
            print_table(rows, _MAX_TERMINAL_ROWS)
            stderr.print(f"{rows.height:,} rows in all; --output or --format csv gives every one.")
        else:
            print_table(rows)


def _write_data(text: str) -> None:
    """A file or a program gets every character as it is. Only a terminal is spared the control codes."""
    if sys.stdout.isatty():
        print(text, end="")
    else:
        sys.stdout.buffer.write(text.encode())


def _safe_for_spreadsheets(rows: pl.DataFrame) -> pl.DataFrame:
    """Guards against CSV injection: a leading quote keeps a spreadsheet from running text as a formula."""
    flat = rows.with_columns(
        pl.struct(name).struct.json_encode().str.json_path_match("$.*").alias(name)
        for name, dtype in rows.schema.items()
        if dtype.is_nested()
    )
    return flat.with_columns(cs.string().str.replace(r"^([=+\-@\t\r])", "'$1"))
