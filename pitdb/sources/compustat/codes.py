"""The codes by which Compustat's rows are chosen."""

from collections.abc import Collection, Mapping

import polars as pl

from pitdb.errors import UnreadableFile


def having(rows: pl.DataFrame, kept: Mapping[str, Collection[str]]) -> pl.DataFrame:
    """The rows with those codes, in the columns that the export has. A cell that is no code must not drop its row."""
    for name in [name for name in kept if name in rows.columns]:
        codes = rows[name].str.to_uppercase()
        if not (is_code := codes.str.contains(r"^[A-Z_]+$").fill_null(False)).all():
            raise UnreadableFile(f"its {name} {rows[name].filter(~is_code)[0] or ''!r} is not one of Compustat's codes")
        rows = rows.filter(codes.is_in(list(kept[name])))
    return rows
