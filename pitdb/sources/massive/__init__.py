"""Massive, once Polygon: the whole market a day at a time, splits, dividends and tickers."""
