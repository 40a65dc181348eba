"""Cboe."""
