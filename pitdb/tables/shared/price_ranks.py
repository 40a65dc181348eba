"""Whose bar or action wins where sources overlap. Within one rank, the newest capture does."""

import polars as pl

CORRECTIONS = "corrections"

_BEST_FIRST = (CORRECTIONS, "crsp", "alphavantage", "fmp", "files", "finnhub")

PROVIDER_RANK = pl.col("source").replace_strict(_BEST_FIRST, range(len(_BEST_FIRST)), default=len(_BEST_FIRST))

# A quote is the last trade that the vendor saw, which its end-of-day history later settles.
SOURCE_RANK = (pl.col("endpoint").str.ends_with("quote"), PROVIDER_RANK)
