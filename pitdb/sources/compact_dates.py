"""Dates written `20210127`, as the SEC and FINRA like them."""

import re

import polars as pl

_COMPACT = r"^(\d{4})(\d\d)(\d\d)$"


def iso_dates(text: pl.Expr) -> pl.Expr:
    """Other text stays as it is, for the log."""
    return text.str.replace(_COMPACT, "$1-$2-$3")


def iso_date(text: str) -> str:
    return re.sub(_COMPACT, r"\1-\2-\3", text)
