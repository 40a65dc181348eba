"""FINRA: short interest and daily short volume."""
