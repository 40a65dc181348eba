"""A home in which FB becomes META, and a table of ranks as a German spreadsheet saves it."""

from datetime import UTC, date, datetime

from pitdb_tests import tiny

CAPTURED_AT = datetime(2023, 6, 1, tzinfo=UTC)
RANKS = """Ticker;Datum;published;Rank Score;grade
FB;31.03.2021;05.04.2021 08:00;1,5;a
FB;31.03.2021;03.05.2021 08:00;1,75;a
META;31.01.2023;03.02.2023;2,25;b
META;28.02.2023;27.02.2023;9,5;b
NOBODY;31.01.2023;03.02.2023;3,5;c
"""
FLAGS = {"--table": "ranks", "--available-at": "published"}


def fill(home):
    for day, symbol in ((date(2021, 1, 4), "FB"), (date(2022, 6, 8), "FB"), (date(2022, 6, 9), "META")):
        captured = datetime(day.year, day.month, day.day, 20, tzinfo=UTC)
        tiny.adopt(home, "tickers.json", tiny.ticker_file((1326801, "Facebook Inc", symbol)), captured)
    tiny.adopt(home, "META.csv", tiny.daily_csv(date(2021, 1, 4), date(2023, 3, 31)), CAPTURED_AT)
    tiny.adopt(home, "ranks.csv", RANKS, CAPTURED_AT, **FLAGS)
    return home
