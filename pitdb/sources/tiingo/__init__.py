"""Tiingo: decades of daily bars, a symbol at a time, and a dated list of tickers that needs no key."""
