"""Frames for the Dagster UI."""

import re

import dagster as dg
import polars as pl


def as_markdown(rows: pl.DataFrame) -> dg.MetadataValue[str | None]:
    lines = [_line(rows.columns), "|" + " --- |" * rows.width, *map(_line, rows.iter_rows())]
    return dg.MetadataValue.md("\n".join(lines))


def _line(cells: list[str] | tuple[object, ...]) -> str:
    return "| " + " | ".join("" if cell is None else _plain(str(cell)) for cell in cells) + " |"


def _plain(text: str) -> str:
    """A company's name must not become a link, a picture or another cell."""
    return re.sub(r"([\\`*_\[\]<>|!&~$])", r"\\\1", " ".join(text.split()))
