"""Traces one cell to its inputs, and those to their raw files."""
