"""Alpaca: as-traded daily bars of every listed stock from 2016, dead ones too, and corporate actions."""
