"""Sharadar's tables other than prices, which `files` reads. All use a stock's latest ticker."""
