"""EODHD, by import only."""
