"""Earnings reports, from vendors and from 8-Ks."""

from pitdb.tables.earnings.contracts import EARNINGS, EARNINGS_CALENDAR

__all__ = ["EARNINGS", "EARNINGS_CALENDAR"]
