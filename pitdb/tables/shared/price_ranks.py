"""Whose bar or action wins where sources overlap. Within one rank, the newest capture does."""

import polars as pl

CORRECTIONS = "corrections"

# Alpaca's close is the last trade and not the auction's. FMP and Yahoo store no traded prices, and multiply back.
_BEST_FIRST = (CORRECTIONS, "crsp", "tiingo", "alphavantage", "massive", "eodhd", "alpaca", "files", "fmp", "yahoo")

PROVIDER_RANK = pl.col("source").replace_strict(_BEST_FIRST, range(len(_BEST_FIRST)), default=len(_BEST_FIRST))

# A quote is the last trade that the vendor saw, which its end-of-day history later settles.
SOURCE_RANK = (pl.col("endpoint").str.ends_with("quote"), PROVIDER_RANK)
