"""The one reader of tables that people saved or typed: CSV with any separator, xlsx and Parquet.

    rows = read_table(body, ("symbol", "date", "value"))
    rows = rows.with_columns(to_dates(rows, "date"), to_numbers(rows, "value"))

What is ambiguous raises `UnreadableFile`, with the cause and the fix.
"""

from pitdb.tabular.dates import to_dates, to_iso_times
from pitdb.tabular.headers import header_of, is_workbook, letters_of, snake_case
from pitdb.tabular.numbers import is_given, numbers_in, to_numbers
from pitdb.tabular.text_frame import read_batches, read_table

__all__ = [
    "header_of",
    "is_given",
    "is_workbook",
    "letters_of",
    "numbers_in",
    "read_batches",
    "read_table",
    "snake_case",
    "to_dates",
    "to_iso_times",
    "to_numbers",
]
